collect_ignore = ["package"]
