"""The ways to reach a model. Each turns a prompt into the text of an answer."""
