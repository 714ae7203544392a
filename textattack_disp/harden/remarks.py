"""Off-topic remarks for training, put together at random. None is one of those that the `padding` attack uses.

They are drawn without regard to the label. If the most misleading one were chosen, its tone would give the label away.
"""

from random import Random

import regex

from textattack_disp.text.asides import ASIDES

_PARTS = {
    "remark": "{greeting}, {people}{end}|{wish} {people}{end}|{wish} {people} from {place}{end}|"
    "{hope} a {nice} {time}{end}|{hope} a {nice} {time}, {people}{end}|{thanks} for {attention}{end}|"
    "{pleased} to {take_part}{end}|{excuse} {my} {bad} {writing}{end}|{excuse} {my} {writing}{end}|"
    "{my} {device} {trouble}{end}|{sorry}, {my} {device} {trouble}{end}|{sorry}, I {mishap}{end}|I {mishap}{end}|"
    "{written} {when}{end}|{written} on {my} {device}{end}|{written} in {place}{end}|{sign_off}{end}|"
    "the weather is {weather} in {place}{end}|I had a {weather} {time}{end}|{greeting} and {wish} {people}{end}",
    "greeting": "hi|hello|hey there|good evening|good afternoon|welcome|howdy|greetings|good night|cheers|bless you|"
    "take care|stay well|be happy|morning|all the best",
    "people": "all|everybody|everyone|folks|friends|guys|my {nice} {kin}|you {nice} {kin}|{nice} {kin}|my {kin}|"
    "all my {kin}|dear {kin}|you",
    "kin": "friends|readers|people|family|neighbours|followers|colleagues|members|souls|fans|children|community",
    "nice": "lovely|wonderful|great|beautiful|fantastic|happy|pleasant|dear|kind|amazing|good|joyful|peaceful|splendid|"
    "blessed|delightful|fine|sweet|brilliant|perfect|warm|excellent|marvellous|best|fun|merry",
    "wish": "{nice} wishes to|much love to|hugs and kisses to|{nice} greetings to|kind regards to|blessings to|joy to|"
    "good luck to|peace to|warm thoughts to|a big smile to|good health to|my warmest thanks to|respect to",
    "hope": "have|wishing you|enjoy|hope you have|may you all have|I wish you|here's to|hoping you are having",
    "time": "day|evening|week|weekend|morning|holiday|new year|night|summer|trip|birthday|afternoon|lunch|commute",
    "thanks": "thanks|thank you|many thanks|thanks so much|I am grateful|bless you|thank you warmly|love you all",
    "attention": "listening|your time|reading this|stopping by|your patience|having me|your kindness|the warm welcome",
    "pleased": "happy|delighted|so glad|honoured|proud|thrilled|it is a joy|a real pleasure|always nice|I love|excited",
    "take_part": "be here|post again|meet you all|be back|join you|chat with you|be in this group|write to you|"
    "belong to this site|share this thread",
    "excuse": "sorry about|forgive|excuse|apologies for|pardon|please ignore|I apologise for|never mind|sorry for",
    "my": "my|my|my|the|this",
    "bad": "bad|poor|awful|terrible|clumsy|horrible|messy|broken|lousy|weak|slow|ugly|dreadful|careless|late|stupid|"
    "rushed|worst|boring|lazy",
    "writing": "grammar|spelling|English|typing|typos|reply|punctuation|layout|wording|mistakes|double post|delay|"
    "formatting|handwriting|translation|message",
    "device": "phone|laptop|keyboard|internet|browser|screen|tablet|computer|wifi|battery|mouse|app|spell checker|"
    "signal|account|login|printer|connection",
    "trouble": "is {bad}|is so {bad}|is really {bad}|keeps crashing|died|is dead|does not work|failed again|is useless|"
    "is a mess|froze|is failing|is painfully slow|is almost empty|has problems|sucks|is junk|is dying on me",
    "sorry": "sorry|oops|apologies|ugh|by the way|sadly|unfortunately|so sorry",
    "mishap": "lost my {device}|forgot to log in|am too tired to type|cannot spell|never check my {writing}|"
    "do not have much time|missed my bus|have a {bad} cold|hate my {device}|posted this too late|broke my {device}|"
    "failed to attach it|have no {device} today|could not sleep|forgot my glasses|may have sent this twice",
    "written": "written|sent|posted|typed|updated|edited|dictated|submitted",
    "when": "on Monday|on Friday|last night|at noon|this morning|in March|yesterday|at work|in a hurry|twice",
    "place": "my {nice} town|sunny Spain|the office|the {nice} coast|our {nice} village|the train|home|Peru|my garden",
    "sign_off": "just saying|anyway|that's it|over and out|my opinion only|for the record|note to self|see you|"
    "more later|nothing else to add|to be honest|a short comment|first post|as I see it|dear sir or madam|the end|"
    "take it or leave it|make of it what you will|here are my thoughts|update: small fix|no more from me|bye for now",
    "weather": "{nice}|{bad}",
    "end": ".|.|!",
}
_PLACE = regex.compile(r"\{(\w+)\}")
_OF_THE_ATTACK = frozenset(aside.rstrip(".!").lower() for aside in ASIDES)


def draw_remark(rng: Random) -> str:
    remark = _filled("remark", rng)
    return draw_remark(rng) if remark.rstrip(".!").lower() in _OF_THE_ATTACK else remark[0].upper() + remark[1:]


def _filled(part: str, rng: Random) -> str:
    return _PLACE.sub(lambda match: _filled(match[1], rng), rng.choice(_PARTS[part].split("|")))
