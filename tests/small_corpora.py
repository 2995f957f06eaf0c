"""Two tiny corpora whose scores can be worked out by hand: one plain, one with fields."""

P = ["oak elm", "oak fir", "ash yew", "box bay"]
F = [
    {"title": title, "text": text}
    for title, text in [
        ("oak pad", "oak pad"),
        ("pad pad", "oak elm"),
        ("pad pad", "elm pad"),
        ("pad pad", "pad pad"),
    ]
]
