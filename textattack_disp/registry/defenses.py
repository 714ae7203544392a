"""The defences. One of ours is a class or function that makes a `Defense` from its options."""

from textattack_disp.registry.table import Registry

DEFENSES = Registry(
    "defence",
    "textattack_disp.defenses",
    {
        "none": "textattack_disp.defenses.rewriter:no_defense",
        "mend": "textattack_disp.defenses.mend.loading:mend",
        "guard": "textattack_disp.defenses.guard.defense:unfitted",
        "doubt": "textattack_disp.defenses.doubt:Doubt",
        "sc": "textattack_disp.papers.spelling:SpellingCorrector",
        "disp": "textattack_disp.papers.trained:disp",
        "disp+sc": "textattack_disp.papers.trained:disp_after_sc",
        "channel": "textattack_disp.papers.trained:channel",
        "fgws": "textattack_disp.defenses.peers.fgws:Fgws",
        "rsv": "textattack_disp.defenses.peers.rsv:Rsv",
        "purify": "textattack_disp.defenses.peers.purify:Purify",
    },
)
# What opens a folder, by the name of the JSON file in it.
FOLDERS = Registry(
    "trained defence",
    "textattack_disp.folders",
    {
        "mend": "textattack_disp.defenses.mend.loading:TaughtFolder",
        "guard": "textattack_disp.defenses.guard.defense:GuardFolder",
        "defense": "textattack_disp.papers.trained:TrainedFolder",
    },
)
IN_LITE = ("none", "mend", "guard", "doubt")
DEFAULT_DEFENSE = "mend"
# The others decide by the victim's answers.
RESTORING = tuple(name for name in DEFENSES.own if name not in ("guard", "doubt", "fgws", "rsv", "purify"))
