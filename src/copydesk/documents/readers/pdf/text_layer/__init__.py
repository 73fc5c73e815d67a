"""What a PDF's page draws, asked of PDFium, as runs of words and rules.

In order: `characters` and `drawings` are read, `visibility` drops what a person would not see, `glyphs` mends what
the fonts mislabel, `runs` joins the rest into words, and `annotations` adds what was typed or ticked.
"""
