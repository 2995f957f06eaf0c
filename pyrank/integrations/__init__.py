"""Bridges to other tools. Each module needs the extra of its name, and is imported by itself."""
