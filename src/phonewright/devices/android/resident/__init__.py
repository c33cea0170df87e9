"""The resident path: agent-device's two helper apps, which stay installed on the phone and run only when called."""
