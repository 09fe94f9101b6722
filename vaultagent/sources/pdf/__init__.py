"""From the glyphs on the pages of a PDF to its title, sections and paragraphs."""
