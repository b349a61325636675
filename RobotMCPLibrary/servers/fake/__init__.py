"""A server whose tools, resources and prompts a test programs."""
