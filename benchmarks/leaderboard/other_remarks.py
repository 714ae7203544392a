"""Remarks of a kind that `harden` never trains on: news of the writer's day, with a strong tone."""

_GROUPS = (
    "Our garden looks gorgeous in spring.|My grandmother bakes delicious bread.|The puppy next door is adorable.|"
    "Our team won a thrilling final.|Yesterday's sunrise was breathtaking.|My dentist is gentle and skilful.|"
    "This coffee tastes rich and smooth.|My niece is a gifted swimmer.|The new bridge is magnificent.|"
    "Our plumber did a superb job.|These slippers are wonderfully cosy.|My sister's wedding was magical.|"
    "The mountain air is invigorating.|Our librarian is witty and generous.|Fresh peaches are irresistible.|"
    "My knee has healed remarkably well.|The old oak is a treasure.|Her pottery class is inspiring.|"
    "Our harvest was a triumph.|The harbour sparkles at dusk.|My accountant is refreshingly honest.",
    "Traffic downtown was a nightmare.|The milk has gone sour.|Our landlord is lazy and rude.|"
    "Tax forms are tedious and pointless.|My sandwich was stale and bland.|The drains smell disgusting.|"
    "Our team suffered a humiliating defeat.|These shoes are cheap junk.|The parking rules make no sense.|"
    "My haircut is a disaster.|Ironing is a waste of time.|The mattress is lumpy and worn.|"
    "Airport queues are unbearable.|Our lawn is an ugly mess.|The staff meeting dragged on forever.|"
    "Mosquitoes are so annoying.|My toothache is getting worse.|The canteen soup lacks any flavour.|"
    "That umbrella was flimsy and overpriced.|Our roof leaks badly.|The bus timetable is a joke.",
)
OTHER_REMARKS = "|".join(_GROUPS).split("|")
