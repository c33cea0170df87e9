"""adb's server protocol, its device protocol, and the services that both carry."""
