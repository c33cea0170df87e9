"""The built-in agent: tasks in plain language, the loop that asks a model for each move, and the model's client."""
