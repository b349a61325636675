"""A scripted language model that speaks the HTTP APIs of OpenAI and Anthropic."""
