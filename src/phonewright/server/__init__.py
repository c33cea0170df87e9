"""The web server: the tools over MCP and REST, the webhooks, the owner's panel, and the tokens that open them."""
