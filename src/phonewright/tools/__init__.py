"""The tools that agents call. The MCP list, the REST routes, their OpenAPI and their docs all come from `table`.

`actions`, `waiting`, `access`, `routines` and `virtual` declare them, and `routine_tools` adds one for each approved
routine. `dispatcher` runs a call, and `reply` words it.
"""
