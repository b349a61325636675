"""The JSON Schema toolkit: validate, walk, convert and compare."""
