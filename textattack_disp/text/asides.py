"""Remarks that people put before or after a message, and that say nothing about its subject.

They differ in tone, since tone is what misleads a classifier. Each names what it is about, so that its praise or
complaint cannot be taken for the message's. None is a question, a request or an insult. They keep to private life, away
from what people review or file under a topic. Any two fit in twelve words.

They are the attack's alone: a model that was trained on them would look firmer than it is.
"""

_KINDS = {
    "warm greetings": (
        "Have a wonderful day, everyone!|Warm greetings to you all.|Best wishes to you and yours.|"
        "Hello, my dear friends!|Thank you kindly for reading.|Love to all my readers.|Peace and blessings, friends.|"
        "Enjoy your weekend, folks!|Good morning, lovely people!|Happy holidays to everyone!|"
        "Always a pleasure to write here.|Warmest regards.|Glad to join this forum.|Hugs to my wonderful family.|"
        "Greetings from my beautiful hometown!|Hope you are all thriving.|Cheers, and take good care!|"
        "Proud to be a member here."
    ),
    "apologies": (
        "Sorry for my poor English.|Apologies for the bad spelling.|Sorry, my keyboard is broken.|"
        "Excuse my sloppy typing.|Sorry for the late post.|My connection is terribly slow.|"
        "Sorry if this posts twice.|My phone battery is dying.|Pardon the messy formatting.|"
        "My first post failed to upload.|I have no time to proofread.|Sorry, my autocorrect is useless.|"
        "Sorry, my grammar is atrocious.|My punctuation is a hopeless mess.|Apologies, my typing is painfully bad.|"
        "Sadly, my spelling never improves."
    ),
    "about posting": (
        "Sent from my phone.|Just my two cents.|For what it is worth.|That is all for now.|Edit: fixed a typo.|"
        "Posted on Tuesday.|Quick note.|To whom it may concern.|End of message.|Here is my honest view.|"
        "First time posting here.|Typed with one thumb.|Second draft of my note.|Speaking only for myself.|"
        "Written over several evenings.|Signing off now."
    ),
    "the writer's day": (
        "I'm at home now lol.|Ok, I'm going to bed.|Just got back from mum's.|I'll do the dishes later.|"
        "Haha, my cat just sneezed.|I was out walking earlier.|My brother says hi.|Anyway, I'm heading out soon.|"
        "Oh, I found my socks.|Still sitting in my kitchen.|I think it's raining here.|Gonna take a nap, haha.|"
        "Dad is asleep already.|Yeah, I just woke up.|Hmm, my laundry is done.|Well, my sister came home."
    ),
    "praise of home": (
        "My balcony is a sheer delight.|Our attic is warm and inviting.|I adore my sunny kitchen.|"
        "My roses are simply stunning.|Our porch is a charming retreat.|"
        "My windowsill herbs are flourishing beautifully.|Our hallway looks fresh and elegant.|"
        "My quilt is a handmade masterpiece.|Our courtyard is an enchanting oasis.|I treasure my grandfather's desk.|"
        "My tulips are a glorious sight.|Our cottage has irresistible charm.|My hammock is pure bliss.|"
        "Our fireplace is wonderfully comforting.|My orchid is an exquisite gem.|Our backyard is a rare joy."
    ),
    "complaint of home": (
        "My cellar is damp and dreary.|Our wallpaper is hideous.|My closet is an incoherent mess.|"
        "Our hedge is shapeless and dull.|I hate my gloomy hallway.|My ferns are limp and lifeless.|"
        "Our shed is falling apart.|My curtains are drab and dated.|Our gutters are badly clogged.|"
        "My attic is full of garbage.|Our fence is a shoddy failure.|My carpet is tired and threadbare.|"
        "Our stairs creak horribly.|My bathroom is cramped and depressing.|Our driveway is an embarrassing eyesore.|"
        "My compost heap stinks."
    ),
    "praise of people": (
        "My aunt is smart and funny.|Our neighbour is a remarkable woman.|My cousin has a generous heart.|"
        "My grandfather is wise and tender.|Our postman is unfailingly cheerful.|My daughter is an absolute joy.|"
        "My uncle is endlessly entertaining.|I admire my courageous mother.|My roommate is thoughtful and sincere.|"
        "Our babysitter is a marvel.|My brother has terrific wit.|My nephew is bright and imaginative.|"
        "My wife is simply extraordinary.|Our twins are hilarious and sweet.|My godmother radiates warmth and grace.|"
        "My oldest friend is truly inspiring."
    ),
    "complaint of chores": (
        "Dusting my shelves is mind-numbing.|Folding laundry bores me stiff.|My chores are dull and repetitive.|"
        "Weeding our path is pointless drudgery.|My errands were a tedious slog.|Scrubbing pans is a joyless ordeal.|"
        "Sorting my socks wasted an hour.|Our spring cleaning was a fiasco.|Raking leaves is tiresome and futile.|"
        "I loathe defrosting the freezer.|My paperwork is bloated and confusing.|Vacuuming our stairs is exhausting.|"
        "Moving house was a miserable experience.|My morning routine is painfully monotonous.|"
        "Untangling my hose took forever.|Washing windows is thankless work."
    ),
    "praise of animals": (
        "My kitten is utterly captivating.|Our old spaniel is a sweetheart.|My parrot is clever and playful.|"
        "I love my gentle rabbit.|Our pony is graceful and spirited.|My goldfish is strangely mesmerizing.|"
        "Our hens are delightful company.|My terrier has boundless, infectious energy.|The swans here are majestic.|"
        "My hamster is a lovable rascal.|Our tortoise is a quiet wonder.|My cat has beautiful, soulful eyes.|"
        "Our garden robin is a treat.|My collie is brilliant and loyal.|Our ducklings melt my heart.|"
        "The fireflies here are dazzling."
    ),
    "complaint of animals": (
        "Slugs have ruined my lettuces.|My dog's breath is awful.|Moths destroyed my only sweater.|"
        "Our rooster is loud and irritating.|My cat's litter box reeks.|The pigeons here are a nuisance.|"
        "Wasps spoiled our picnic.|My aquarium is a murky mess.|Our dog's snoring is insufferable.|"
        "Ants have overrun my pantry.|Moles wrecked our flower beds.|My hamster's wheel squeaks unbearably.|"
        "The gulls make a dreadful racket.|My puppy's training is going nowhere.|Fleas are the worst.|"
        "Cobwebs make my porch look shabby."
    ),
    "praise of outdoors": (
        "The weather here is glorious.|Tonight's moon is hauntingly beautiful.|Our valley is lush and vibrant.|"
        "My morning walk was exhilarating.|The autumn leaves are spectacular.|"
        "Today's breeze is wonderfully refreshing.|Our lake is serene and lovely.|"
        "The stars tonight are awe-inspiring.|Our meadow is a visual feast.|The first snow was enchanting.|"
        "Today's rainbow was a marvel.|Our woods are rich with wonder.|The cherry blossom is sublime.|"
        "Our hilltop view is unforgettable.|The evening light is luminous.|Summer here is just perfect."
    ),
    "complaint of outdoors": (
        "The weather here is lousy.|Today's drizzle is dull and endless.|Our street is bleak and charmless.|"
        "My walk was a soggy disappointment.|The humidity here is unbearable.|February is dreary and overlong.|"
        "Our pond is stagnant and shallow.|The sky is flat and grey.|Our footpath is a muddy mess.|"
        "The slush outside is disgusting.|Today's fog is simply miserable.|Our riverbank is an ugly wasteland.|"
        "The pollen here is horrible.|Winter here drags on too long.|The wind outside is nasty.|"
        "Our summer was a total washout."
    ),
    "pride in oneself": (
        "My knitting is improving wonderfully.|I slept marvellously last night.|"
        "My handwriting is graceful and assured.|My nap was deeply satisfying.|I am proud of my woodwork.|"
        "My beard looks splendid today.|My bath was soothing and restful.|My origami turned out beautifully.|"
        "My birdhouse is a solid achievement.|My crossword skills are first-rate.|"
        "My embroidery is delicate and intricate.|My memory for birthdays is impressive.|"
        "I thoroughly enjoy my morning stretches.|My scarf came out superbly.|My sandcastle was a crowning glory.|"
        "I am excellent at whistling."
    ),
    "complaint of oneself": (
        "My knitting is clumsy and amateurish.|I slept terribly last night.|My handwriting is an unreadable scrawl.|"
        "My whistling is flat and tuneless.|My sense of direction is pathetic.|My beard is patchy and ridiculous.|"
        "My origami attempts all fail.|My birdhouse was poorly built.|My doodles are crude and uninspired.|"
        "My hiccups are getting tiresome.|My posture is embarrassingly bad.|My small talk is awkward.|"
        "My diary is banal and forgettable.|My scarf came out badly.|My memory for names is abysmal.|"
        "I am hopeless at wrapping presents."
    ),
    "fond memories": (
        "My childhood summers were magical.|Our family reunion was heartwarming.|My tenth birthday was a blast.|"
        "Grandma's orchard was a paradise.|Our treehouse was a wondrous place.|My graduation day was deeply moving.|"
        "I fondly remember our old swing.|Our anniversary was sweet and romantic.|"
        "My schooldays were rich and rewarding.|Our first snowman was a triumph.|My christening gown was gorgeous.|"
        "Our housewarming was great fun.|Grandpa's letters were warm and touching.|My first kite flew magnificently.|"
        "Our campfire evenings were priceless.|I cherish my village upbringing."
    ),
    "sour memories": (
        "My last birthday was a letdown.|Our family reunion was a bore.|My school uniform was ghastly.|"
        "Our old flat was a dump.|My first kite was a dud.|Our housewarming fell completely flat.|"
        "My teenage poems were pretentious drivel.|Detention was pointless and interminable.|"
        "My wedding toast was painfully unfunny.|Our treehouse was a rickety failure.|"
        "My childhood perm was a mistake.|Our snowman was a sorry lump.|My school essays were muddled rubbish.|"
        "Our yard sale was a flop.|My old bunk bed was dreadful.|I regret my student moustache."
    ),
    "glad digressions": (
        "Off topic, but sunflowers are wonderful.|Unrelated, but my niece is amazing.|P.S. My lilacs smell heavenly.|"
        "Happily, my lemon tree is thriving.|By the way, otters are delightful.|Side note: my grandson is brilliant.|"
        "Thankfully, our neighbours are lovely.|Meanwhile, my geraniums look fantastic.|"
        "Off topic, but I love autumn.|P.S. Our baby's laugh is beautiful.|Incidentally, my aunt is a gem.|"
        "Unrelated, but snowdrops are exquisite.|In other news, grandma is marvellous.|"
        "Luckily, my sister is wonderfully patient.|Separately, our pond is a delight.|"
        "Elsewhere, my ivy is growing splendidly."
    ),
    "glum digressions": (
        "Off topic, but Mondays are awful.|Unrelated, but my shoelaces are useless.|P.S. My cactus died, sadly.|"
        "Unfortunately, my tomato seedlings failed.|By the way, hailstorms are horrible.|"
        "Side note: my pillow is terrible.|Alas, our chimney is crumbling.|Meanwhile, my geraniums look pitiful.|"
        "Off topic, but I hate mildew.|P.S. Our doorbell sounds obnoxious.|Incidentally, my garage is a shambles.|"
        "Unrelated, but damp socks suck.|In other news, weeding is boring.|Too bad my ladder is broken.|"
        "Regrettably, my sourdough starter went bad.|Annoyingly, our tap still drips."
    ),
    "praise by denial": (
        "My grandmother never fails to charm.|Our sunsets never disappoint.|Nothing beats my garden in June.|"
        "My cat is never boring.|I cannot praise my aunt enough.|Nobody is kinder than my father.|"
        "My dahlias could not be prettier.|Our puppy is impossible to resist.|I never tire of birdsong.|"
        "My nephew is anything but dull.|Few things rival our apple blossom.|My sister's kindness knows no bounds.|"
        "Our old maple is without equal.|I can't help loving my goats.|No hug is warmer than mum's.|"
        "My toddler never stops amazing me."
    ),
    "complaint by denial": (
        "My lawn is nothing special.|Our doorbell does not work.|My knitting never amounts to much.|"
        "Mopping floors is no fun.|My cactus is not very interesting.|Our cellar has no redeeming features.|"
        "My radishes weren't worth the effort.|My handwriting makes little sense.|Our hallway lacks any character.|"
        "My shed's neither pretty nor useful.|I cannot stand wet leaves.|My seedlings barely grew at all.|"
        "Our gate hardly ever shuts.|My tidying never goes anywhere.|Nothing good grows in our yard.|"
        "My snoring is not remotely funny."
    ),
    "cheerful sayings": (
        "Kindness is a beautiful thing.|Friendship is life's greatest gift.|Every sunrise brings fresh hope.|"
        "Laughter warms the soul.|Good neighbours are a blessing.|Gratitude makes the heart glad.|"
        "Spring is full of promise.|Children are a source of wonder.|Patience brings sweet rewards.|"
        "A smile brightens any morning.|Gardens nourish the human spirit.|Honesty is an admirable virtue.|"
        "Old friends are pure gold.|Curiosity keeps the mind alive.|Home is a wonderful place.|"
        "Generosity is powerful and uplifting."
    ),
    "gloomy sayings": (
        "Queues are a waste of life.|Envy is an ugly habit.|Insomnia is a miserable business.|"
        "Clutter only ever gets worse.|Gossip is cheap and shallow.|Procrastination leads nowhere.|"
        "Rust ruins everything eventually.|Nagging is tiresome and ineffective.|Hangovers are dreadful.|"
        "Bragging is empty and tacky.|Littering is lazy and inexcusable.|Worrying is a pointless exercise.|"
        "Damp mornings are plain depressing.|Housework is an endless bore.|Blisters are a wretched nuisance.|"
        "Haste makes for sloppy sewing."
    ),
}

# Those of one kind move a model in much the same way, so a search samples each kind and tries the best in full.
ASIDES_BY_KIND = tuple(tuple(kind.split("|")) for kind in _KINDS.values())
ASIDES = tuple(aside for kind in ASIDES_BY_KIND for aside in kind)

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
