"""What word-processor files and slides share.

`formats` tells which format a file is in, `package` opens those that are zipped, `drawings` reads Office's charts and
diagrams, and `opendocument` reads the text of ODT and ODP.
"""
