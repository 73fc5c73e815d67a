"""What word-processor files and slides share: their zip `package`, Office's `drawings`, and `opendocument` text."""
