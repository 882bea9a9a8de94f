"""The trained coreference scorer: which objects does this utterance refer to?"""
