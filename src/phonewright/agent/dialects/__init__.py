"""The ways of talking to a model: tool calls, and AutoGLM's own format."""
