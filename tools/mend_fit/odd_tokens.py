"""Made-up tokens that are correct and in no dictionary: names, codes, markup, mojibake and the like."""

# ruff: noqa: RUF001, SIM905

import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from itertools import islice
from random import Random

from textattack_disp.defenses.mend.english import english
from textattack_disp.defenses.mend.lexicon import general_lexicon
from textattack_disp.text.shapes import strip_accents
from tools.mend_fit.correct import LATIN, OTHER_SCRIPTS, Words, blended, words_of

_UNITS = (
    "k m b s x p g kg mg ml mm cm km ft lb oz hr hrs min am pm st nd rd th gb mb kW MHz mph yo d e a i t v w L".split()
)
_EMOJI = "😂 ❤️ 🔥 👍🏽 🙏 👨‍👩‍👧 ✨ 🤷‍♀️ 1️⃣ ™ ® © ° ² … ♥ ✔️ ⭕ ❌ †".split()
_FACES = ":D|:-P|xD|<3|o_O|^_^|T_T|¯\\_(ツ)_/¯|( ͡° ͜ʖ ͡°)|:'(|ಠ_ಠ|\\o/|(╯°□°)╯|ʕ•ᴥ•ʔ".split("|")
_LETTER_EMOJI = ("🅰️", "🅱️", "🅾️", "🅿️", "Ⓜ️", "ℹ️", "🆗", "🆒", "🆕", "🆘", "🆎")
_LIKE_DIGITS = {"a": "a4", "b": "b8", "e": "e3", "g": "g9", "i": "i1", "l": "l1", "o": "o0", "s": "s5", "t": "t7"}
_GREEK = "αβγδεθλμπρστφωΔΣΩ"
# For each kind, how often it is drawn, and its patterns between bars. A broken bar stands for a real one, and each
# character after a percent sign is filled in by `OddTokens.fillers`.
_PATTERNS = {
    "names": (
        24,
        "%N|%N|%N|%N|%N %N|%N %N|%n|%N's|%N®|%E|%E|%N-%N|Mc%N|O'%N|d'%N|al-%N|%A. %N|%A.%A. %N|%A %A %N|%N %A",
    ),
    "rare words": (12, "%r|%r|%r|%R|%R|%j|%J|%v|%V"),
    "new words": (8, "%w%w|%W%w|%W%W|%W%W|%w%W|%a%W|%p%w|%p%w|%w%s|%w%s|%c|%c|%C|%W%W%W|%U%W|%W%U"),
    "abbreviations": (
        8,
        "%U|%U|%U|%U|%u|%Us|%k|%K|%K|%A.%A.|%P|%P|%P|%a.%a.|%A.%A.%A.%A.|%a/%a|%A&%A|%U/%U|%A%a%A|%A%a%A%a|%t.|%t",
    ),
    "codes": (
        14,
        "%X|%X|%X|%x|%x|%X %X|%X %X|%x %x|%X-%X|%X-%X-%X|%N %X|%N %M|%M|%M|%W%d|%w%d|%A%d%a|%a%d%a|#%X|%U-%d|%d-%A",
    ),
    "codes that spell words": (6, "%B|%B|%B|%b|%b|%N %b|%N %B|%B %X|%X %B|%B-%X|%Z|%Z %X|%X %Z"),
    "nearly rude": (5, "%Q|%Q|%Q %N|%N %Q|Mr %Q|%S|%S|%S|%S"),
    "terms": (7, "%a%w|%a%j|%k%w|%t%w|%w%t|%w%1|%W%1|%w%1|%w(%1)|%W(%A)|¦%w|*%j|%A+|%a%1|(%a)%w|%Y|%Y"),
    "brackets": (2, "(%w %w %w)|(%D %w)|(%D|(%D %w|%w(s)|%w(s)|%W(s)|%w)"),
    "words in parts": (9, "%h|%h|%h|%H|%H|%I|%I"),
    "units": (3, "%d%q|%d%q|$%d%q|%d %q|%d%q/%q|%dx%d|%d-%w|%d,000-%w|%w-%d|%d%w|£%d/%w|%d°%A|%dμ%a|%d%q²"),
    "mathematics": (
        4,
        "$%a$|$%a$|$%a_%a$|$%a^%d$|%a*%a|%a*%a*%a|%a+%a|%a^%d|%a(%a)|%d*%a|%a=%a%a+%a|%g|%g-%w|%U-%g|%g%a|%g%a|Δ%a|μ%a|Δt|%A+|"
        "%A++|%m|%m%m|\\%w{%a}|%a<%a|¦%a¦|%a!|$%a%a$|%w*%w|%w+%w",
    ),
    "markup": (
        9,
        "*%w*|**%w**|_%w_|~~%w~~|**%p**%w|**%w**%w|%w**%s**|**%A**%w|`%j`|`%k`|`%w`|%w*|*%w|[%w](%w)|<b>%w</b>|"
        "<i>%W</i>|%w<br>%w|%w.<br /><br />%W|<%j>|</%j>|%w&amp;%w|&quot;%w&quot;|%w&nbsp;%w|%w&#39;s|%w #39;s|"
        "&lt;%a&gt;%w|%w(s)|(%p)%w|[%a]%w|%w[%d]|%A<sub>%d</sub>%A|¦ %a ¦ %a ¦ %a ¦|%w¦%w|¦%U¦|¦¦%w¦¦|{%w}|[%U]",
    ),
    "escapes": (3, "%w\\n%w|%w\\n%w|%w\\n\\n%w|%w\\t%w|%w.\\r\\n%W|%w\\%w|\\%w|%w\\'s|%w\\u00e9|%w%%20%w"),
    "code": (
        7,
        "%i|%i|%i(%i)|%i.%i|%i.%i()|%i=%i|%i = %i(%i, %i)|%i[%a]|--%i|-%u|/%k/%i/%i.%u|%i.%u|$%i|%i::%i|`%i %i`|"
        '%i(%a);|{%i}|%i = %i[%i] + %i|if (%i == %i) {|<%a %w="%T">|%i.%T(%T)|%w=%T|/%w/%T.%u|%T_%w',
    ),
    "handles": (
        5,
        "#%w%w|#%W%W%W%W|#%W%W%W%W%W%W|%W%W%W%W|#%W%d|#%w%w|#%W%W|#%W%W%W|#%w%w%w|#%n|#%U|@%n|@%n%n|@%n_%w|@%w%w|@%N%d|@%w%w%d|r/%w%w|u/%n%d|$%U|#%r|@%r",
    ),
    "letters": (
        3,
        "%a %a %a|%a %a %a %a|%A %A %A|%w: %l|%w: %l|%w: %l|%w: %l|%w: %l|"
        "%w: %l|%l|%a, %a, %a|%a) %w|(%a)|%A-%w|%a-%w|%A|%a|%A/%A/%A|%a %a",
    ),
    "joined words": (
        9,
        "%w-%w|%w-%w|%p-%w|%w-%s|%w/%w|%w,%w|%w,%w|%w.%W|%w...%w|%w..%w|%w--%w|%w—%w|%w!%W|%w?%W|%w:%w|%w;%w|"
        "%w(%w)|%w\"%w|%w'%s|%w-%w-%w|%w.%w|%r,%r",
    ),
    "other languages": (6, "%f|%f|%F|%F|%F %F|%f %f|%o|%o|%o|%o %o|%O"),
    "mojibake": (3, "%z|%z|%z|%z|%w\ufeff|%w!\ufeff|\u200e%W|%W\u200f"),
    "emoji": (5, "%e|%w%e|%w%e|%w%e%w|%e%w|%W%e|%y|%y|%w %y|%G|%G|%G %G|%G%G|%G%G|%G%G%G|%w%G|%L|%L|%L %L"),
}


def _dotted(letters: str) -> str:
    return ".".join(letters) + "."


class OddTokens:
    """Makes up correct tokens that no dictionary has."""

    def __init__(self, language: str, rng: Random) -> None:
        self._rng, lists, lexicon = rng, english(), general_lexicon(language)
        common = Words(
            {word: zipf for word, zipf in islice(lexicon.zipf.items(), 15_000) if word in lexicon.words}, 0.5
        )
        rare = Words(
            {word: zipf for word, zipf in lexicon.zipf.items() if word not in lexicon.plain and len(word) > 1}, 0.6
        )
        loans = Words(
            {
                word: zipf
                for word, zipf in lexicon.zipf.items()
                if not word.isascii() and max(word) < "\u0250" and len(word) > 2
            }
        )
        short = Words({word: zipf for word, zipf in lexicon.priors.items() if len(word) < 5 and zipf > 3}, 0.6)
        self.uncommon = Words(
            {word: zipf for word, zipf in lexicon.priors.items() if zipf < 4 and word in lexicon.words}, 0.7
        )
        after_c = Words(
            {
                word: lexicon.zipf[word]
                for word in sorted(lexicon.words)
                if "c" + word in lexicon.words and word in lexicon.zipf
            }
        )
        cuts = [
            (word[:cut], word[cut:])
            for word in lexicon.zipf
            if 4 < len(word) < 13 and word not in lexicon.words
            for cut in range(2, len(word) - 1)
            if lexicon.zipf.get(word[:cut], 0) > 3.3 < lexicon.zipf.get(word[cut:], 0)
        ]
        # New compounds, which are also written apart, and names that only look like two words.
        compounds = [
            pair for pair in cuts if "".join(pair) in lexicon.targets and min(map(len, pair)) > 2 - (len(pair[0]) == 3)
        ]
        unjoined = [pair for pair in cuts if lexicon.plain.issuperset(pair) and lexicon.fit(*pair) <= 0]
        rude = [word for word in sorted(lexicon.abusive) if len(word) < 6 and lexicon.zipf.get(word, 0) > 3]
        names, jargon, regions = sorted(lists.names), sorted(lists.jargon), sorted(lists.regions)

        def word() -> str:
            return common(rng)

        def foreign() -> str:
            return words_of(rng.choice(LATIN), 0.2)(rng)

        def name() -> str:
            kinds: list[Callable[[], str]] = [
                lambda: rng.choice(names),
                lambda: rare(rng),
                foreign,
                foreign,
                lambda: blended(rng.choice(names), rng.choice(names), rng),
            ]
            found = rng.choice(kinds)()
            return found if rng.random() < 0.15 else strip_accents(found)

        def letters(lowest: int, highest: int) -> list[str]:
            return rng.choices("aaabcccdddeeeffgghhiiijkllmmmnnoopppqrrrsssstttuvwxyz", k=rng.randint(lowest, highest))

        def clipped() -> str:
            whole = word()
            return (whole[0] + re.sub("[aeiou]", "", whole[1:]))[: rng.randint(2, 4)]

        def identifier() -> str:
            kinds: list[Callable[[], str]] = [word, word, clipped, lambda: rng.choice(jargon), lambda: word()[:4]]
            parts = [rng.choice(kinds)() for _ in range(rng.choice([1, 1, 2, 2, 3]))]
            return rng.choice(
                [
                    "_".join(parts),
                    "_".join(parts).upper(),
                    "".join(parts),
                    parts[0] + "".join(map(str.title, parts[1:])),
                ]
            )

        def in_parts() -> str:
            """A word whose parts mean something apart, as in "e-mail", "(s)he" and "**re**load"."""
            while True:
                whole = word()
                cut = rng.choice([1, 2, 2, 3, 4, 4, 5])
                head, tail = whole[:cut], whole[cut:]
                if (
                    len(tail) > 1 + (cut > 1)
                    and tail in lexicon.words
                    and (cut == 1 or head in lists.prefixes or head in lexicon.words)
                ):
                    return rng.choice([*["{}-{}"] * 6, "({}){}", "**{}**{}"]).format(head, tail)

        def wordlike_code(shape: str = r"[a-z]{1,2}\d\d+[a-z]?|[a-z]\d|\d+[a-z]") -> str:
            """Random codes seldom spell a word, but the short ones that people use often do."""
            while True:
                code = "".join(rng.choice(_LIKE_DIGITS.get(letter, letter)) for letter in short(rng))
                if re.fullmatch(shape, code):
                    return code

        def misspelt() -> str:
            whole = word()
            cut = rng.randrange(1, max(2, len(whole)))
            return whole[:cut] + whole[cut + 1 :]

        def nearly_rude() -> str:
            whole = rng.choice(rude)
            cut = rng.randrange(len(whole))
            slips = [whole[:cut] + new + whole[cut + lost :] for new in rng.sample("aeiouhkyn", 2) for lost in (0, 1)]
            slips += [whole[:cut] + whole[cut + 1 :], whole.replace("ck", "k").replace("c", "k").replace("f", "ph")]
            return rng.choice([slip for slip in slips if slip != whole])

        def rude_initials() -> str:
            whole = rng.choice(rude)
            return (whole[0] + re.sub("[aeiou]", "", whole[1:]))[:3]

        def spelt_out() -> str:
            start = rng.randrange(22)
            return " ".join(
                rng.choice(
                    [
                        string.ascii_lowercase[start : start + rng.randint(3, 8)],
                        rng.choices("aabbcdde", k=rng.choice([3, 3, 3, 4])),
                        rng.choice(["bad", "bed", "cab", "dad", "add"]),
                    ]
                )
            )

        def mojibake() -> str:
            true = rng.choice(
                [
                    foreign(),
                    word() + rng.choice(["\u2019s", "\ufeff", "!\ufeff", "…", "\xa0", "”", "😂"]),
                    rng.choice("“£\ufeff") + word(),
                ]
            )
            return true.encode().decode(rng.choice(["cp1252", "cp1252", "latin-1"]), "ignore")

        small: dict[str, Callable[[], str]] = {
            "w": word,
            "n": name,
            "r": lambda: rare(rng),
            "j": lambda: rng.choice(jargon),
            "f": foreign,
            "k": clipped,
            "b": wordlike_code,
            "v": lambda: loans(rng),
            "c": lambda: blended(word(), word(), rng),
            "o": lambda: words_of(rng.choice([*OTHER_SCRIPTS, "ru", "ru", "el", "zh", "ja"]), 0.4)(rng),
            "a": lambda: rng.choice(string.ascii_lowercase),
            "u": lambda: "".join(letters(2, 4)),
            "x": self._code,
        }
        self.fillers: dict[str, Callable[[], str]] = {
            **small,
            **{key.upper(): self._capital(make, whole=key in "kuxb") for key, make in small.items()},
            "%": lambda: "%",
            "d": lambda: str(rng.randrange(10 ** rng.randint(1, 3))),
            "q": lambda: rng.choice(_UNITS),
            "p": lambda: rng.choice(sorted(lists.prefixes)),
            "s": lambda: rng.choice(sorted(lists.suffixes)),
            "t": lambda: word()[: rng.randint(3, 4)],
            "g": lambda: rng.choice(_GREEK),
            "m": lambda: chr(0x1D44E + rng.randrange(8, 26)),
            "i": identifier,
            "l": spelt_out,
            "P": lambda: rng.choice([str.lower, str.upper])(".".join(rng.choice([clipped(), letters(2, 4)])) + "."),
            "h": in_parts,
            "1": lambda: rng.choice("1122334556"),
            "Y": lambda: "".join(
                "".join(letters(1, 2)).title() + rng.choice(["", "", *"2345"]) for _ in range(rng.randint(2, 4))
            ),
            "Z": lambda: wordlike_code(r"[a-z]{1,2}\d[a-z]?|\d[a-z]\d").upper(),
            "Q": lambda: nearly_rude().capitalize(),
            "S": lambda: rng.choice([str.upper, str.upper, str, _dotted])(rude_initials()),
            "H": lambda: rng.choice([*["{}-{}"] * 5, "{}_{}", "{}_{}", "{}/{}"]).format(*rng.choice(compounds)),
            "I": lambda: "".join(rng.choice(unjoined)),
            "E": lambda: misspelt().capitalize(),
            "D": lambda: after_c(rng),
            "T": misspelt,
            "z": mojibake,
            "e": lambda: rng.choice(_EMOJI),
            "y": lambda: rng.choice(_FACES),
            "G": lambda: "".join(chr(0x1F185 + ord(letter)) for letter in rng.choice(regions)),
            "L": lambda: rng.choice(_LETTER_EMOJI),
            "M": lambda: "".join(rng.choice([letter, letter.upper(), letter.upper()]) for letter in self._code()),
        }

    def __call__(self) -> str:
        weights, patterns = zip(*_PATTERNS.values(), strict=True)
        pattern = self._rng.choice(self._rng.choices(patterns, weights)[0].split("|")).replace("¦", "|")
        token = re.sub("%(.)", lambda match: self.fillers[match[1]](), pattern)
        return unicodedata.normalize("NFD", token) if self._rng.random() < 0.02 else token

    def _code(self) -> str:
        """Short runs of letters and of digits, in turn."""
        rng = self._rng
        kinds: Sequence[str] = rng.sample([string.ascii_lowercase + "aeinost", string.digits + "0115"], 2)
        runs = rng.choice([2, 2, 2, 3, 3, 3, 4, 5, 6])
        return "".join("".join(rng.choices(kinds[run % 2], k=rng.choice([1, 1, 1, 2, 2, 3]))) for run in range(runs))

    @staticmethod
    def _capital(make: Callable[[], str], *, whole: bool) -> Callable[[], str]:
        return lambda: make().upper() if whole else make().capitalize()
