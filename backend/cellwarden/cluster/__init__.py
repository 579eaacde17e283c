"""Work on a Ray cluster, where one is named, with the results that it would have here."""
