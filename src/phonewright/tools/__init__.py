"""The tools that agents call. The MCP list, the REST routes, their OpenAPI and their docs all come from `table`.

`actions`, `access`, `routines` and `virtual` declare them. `dispatcher` runs a call, and `reply` words it.
"""
