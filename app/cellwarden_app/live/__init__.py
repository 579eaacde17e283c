"""The Live page: its panel, its routes, the day's events and the set-up of monitors."""
