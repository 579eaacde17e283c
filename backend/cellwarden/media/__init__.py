"""Files in, arrays out: images, videos, folders and zips."""
