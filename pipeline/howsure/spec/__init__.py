"""The YAML spec: its models, its quantities and its loader."""
