"""One fixed stop-word list, so that attacks do not depend on what NLTK has installed."""

_GROUPS = {
    "pronouns": "i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself "
    "she her hers herself it its itself they them their theirs themselves",
    "questions": "what which who whom when where why how",
    "determiners": "a an the this that these those all any both each few more most other some such own same",
    "auxiliaries": "am is are was were be been being have has had having do does did doing can will should",
    "conjunctions": "and but if or nor because as until while than so",
    "prepositions": "of at by for with about against between into through during before after above below to from "
    "up down in out on off over under",
    "adverbs": "again further then once here there no not only too very just now",
}

STOP_WORDS = frozenset(word for group in _GROUPS.values() for word in group.split())
