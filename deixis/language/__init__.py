"""Reading and writing words: the tokeniser, the lexicon and the parser of referring phrases."""
