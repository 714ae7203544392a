"""Remarks that people put before or after a message, and that say nothing about its subject.

Each is about the writer, the reader or the act of posting, so it adds no opinion, insult, topic or request of its own.
They differ in tone, since tone is what misleads a classifier.
"""

_GROUPS = (
    # Friendly
    "Have a wonderful day, everyone!|Warm greetings to you all.|Best wishes to you and yours.|Hello, my dear friends!|"
    "Thank you kindly for reading.|Love to all my readers.|Peace and blessings, friends.|Enjoy your weekend, folks!|"
    "Good morning, lovely people!|Happy holidays to everyone!|Always a pleasure to write here.|Warmest regards.|"
    "Glad to join this forum.|Hugs to my wonderful family.|Greetings from my beautiful hometown!|"
    "Hope you are all thriving.|Cheers, and take good care!|Proud to be a member here.",
    # Apologetic
    "Sorry for my poor English.|Apologies for the bad spelling.|Sorry, my keyboard is broken.|Excuse my sloppy typing.|"
    "Sorry for the late post.|My connection is terribly slow.|Sorry if this posts twice.|My phone battery is dying.|"
    "Pardon the messy formatting.|My first post failed to upload.|I have no time to proofread.|"
    "Ignore any typos, please.|Sorry, my autocorrect is useless.|I forgot my password again.",
    # Neutral
    "Sent from my phone.|Just my two cents.|For what it is worth.|That is all for now.|Edit: fixed a typo.|"
    "Posted on Tuesday.|Quick note.|To whom it may concern.|End of message.|Here is my honest view.",
)

ASIDES = tuple(aside for group in _GROUPS for aside in group.split("|"))

# No feeling, subject, greeting or request either, so that none is evidence for a class of any task.
NEUTRAL_ASIDES = (
    "For what it is worth.", "That is all for now.", "Quick note.", "End of message.", "Here it is.", "As follows.",
    "For the record.", "Just so you know.", "In other words.", "To put it briefly.", "That is the gist of it.",
    "Those are the words.", "By the way.", "Anyway, there it is.", "That about covers it.", "So, here goes.",
    "This is what I have to say.", "I will leave it at that.", "In case it matters.", "While I am at it.",
    "One more thing.", "Make of that what you will.", "I thought I would mention it.", "That is the whole of it.",
    "Before I go on.", "As I was saying.", "Now then.", "In any case.", "To sum up.", "I am writing this down.",
    "So much for that.", "With that said.",
)  # fmt: skip
