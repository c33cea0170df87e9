"""Setting up coding agents on this computer.

`table` says where each keeps its settings, and `install` changes them, through `json_text` or `toml_text`.
`skill` words what the agent is taught.
"""
