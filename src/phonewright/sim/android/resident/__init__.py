"""uiautomator2's on-phone server: its process and HTTP port, and its JSON-RPC methods."""
