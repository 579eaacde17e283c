"""The cell channel: is a person or a foreign thing in the cell?"""
