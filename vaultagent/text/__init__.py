"""Words, dates and encodings, in English and Spanish. Nothing here knows of a vault."""
