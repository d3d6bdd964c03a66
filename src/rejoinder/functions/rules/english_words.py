"""English word classes, in the spelling that `english_text` gives: lower case, with contractions written out."""


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


SUBJECT = words("i you he she it we they")
ONLY_SUBJECT = words("i he she we they")
OBJECT = words("me you him her it us them this that these those yourself myself")
POINTER = words("this that these those there")
INDEFINITE = words("anyone anybody anything someone somebody something everyone everybody everything")
DETERMINER = words("the a an my your his her our their this that these those any some every each all another both")
PREPOSITION = words(
    """about across after along around at before behind between by during for from in into near of on over since
    through to under until with without"""
)
PARTICLE = words("up down out off on in back away over around ahead here there home straight left right along forward")
BE = words("am is are was were")
DO = words("do does did")
HAVE = words("have has had")
MODAL = words("can could will would shall should may might must")
AUXILIARY = BE | DO | HAVE | MODAL
WH = words("what who whom whose which where when why how")
WH_EVER = words("whatever whoever whichever wherever")
NEGATION = words("not never no nothing nobody none neither nor nowhere hardly barely")
NEGATIVE_IN_SENSE = words(
    """impossible unlikely uncommon unusual unheard unreasonable unlike unhappy unfair unaware unfamiliar unimportant
    unpleasant untrue unknown unnecessary unattractive unwilling unable unexpected uninteresting illegal incorrect
    insignificant incapable useless hopeless without disagree deny denying dislike fail fails failed cease ceases"""
)
SUBORDINATOR = words("if when whenever because since although though while unless until once after before as")
CONJUNCTION = words("and but or so")
ADVERB = words(
    """really just also still ever even always actually definitely probably totally certainly absolutely usually
    honestly seriously simply already maybe perhaps possibly kindly then now all both"""
)
DEGREE = words("so such very too really pretty quite absolutely totally super just")
LAUGHTER = words("haha lol lmao rofl")
INTERJECTION = words(
    """oh ah aha aw ooh wow whoa omg gosh golly gee jeez ugh ew yuck yikes oops whoops ouch ow yay hooray woo woohoo
    damn dang darn phew whew alas goodness heavens bravo yum wtf argh"""
)
ANSWER = words("yes yeah no nope nah okay alright uhhuh hmm")
FILLER = words(
    """well so and but or then now anyway anyways also plus besides however actually honestly basically hey btw
    otherwise first next finally meanwhile"""
)
ADDRESS = words("sir madam ma'am miss mom mum dad honey darling dear dude bro man buddy mate guys babe everyone")
STRONG = words(
    """amazing awesome awful beautiful brilliant cool crazy cute delicious disgusting excellent exciting fabulous
    fantastic gorgeous great hilarious horrible huge incredible insane lovely magnificent marvelous outrageous perfect
    ridiculous splendid stunning superb terrible terrific unbelievable wonderful epic phenomenal gross adorable
    nonsense unacceptable impossible wild love loved hate rocks sucks"""
)
QUALITY = STRONG - words("love loved hate rocks sucks") | words(
    """good nice bad sad funny fun interesting sweet neat weird strange odd scary annoying boring depressing stupid
    silly rude kind lucky pretty embarrassing disappointing frustrating romantic thoughtful awkward convenient
    ironic true fascinating unfortunate impressive shame pity best worst"""
)
OCCASION = words(
    """day night evening morning afternoon weekend week time trip flight journey holiday holidays vacation stay one
    rest meal summer winter break semester"""
)
HOLIDAY = words("birthday christmas holidays anniversary easter thanksgiving halloween")
KNOWING = words(
    """know knows knew sure idea clue wonder wondering wondered ask asked asking see decide forget forgot out matter
    care understand guess recall"""
)
MENTAL = words("know think like care see remember recall understand want need")

# Verbs whose bare form at the head of a sentence is an order.
ACTION = words(
    """accept add allow answer apply ask attach avoid be beat behave bend blame blow borrow breathe bring build buy call
    calm cancel carry catch change check choose clean clear click climb close come complete confirm consider contact
    continue cook copy count cover cross cry cut decide delete describe dial do download draw dress drink drive drop
    eat email enjoy enter excuse explain fasten feed fetch fill find finish fix fly follow forget forgive get give go
    grab hand hang help hide hit hold hurry ignore imagine include insert install invite join jump keep kill knock lay
    lean learn leave lend let lie lift list listen lock log look lower make meet mix move name note open order pack
    park pass pay pick place plan play plug pour practice prepare press print proceed promise provide pull push put
    quit raise reach read reboot refresh relax remember remind remove repeat replace reply report reset restart return
    ride roll run save say search select sell send set shake share shoot show shut sign sing sit skip sleep slow smile
    smoke speak spend stand start stay step stick stop study submit suggest swim switch take talk tap taste teach tell
    text throw touch translate treat trust try turn type unplug update upload use verify visit wait wake walk wash
    watch wear wipe work worry wrap write activate adjust book charge chill connect create dig disable
    disconnect double-check edit enable ensure face hop inform launch load mail mention navigate notify paste
    reconnect refer refund register reinstall renew reschedule resend review rinse rub scan schedule scroll
    squeeze stir stretch subscribe swipe test tighten transfer uninstall unlock unsubscribe upgrade"""
)
# Those that are as often a noun or an adjective, and so need an object to count as an order.
NOUN_LIKE = words(
    """answer beat call change clean clear close complete contact cook copy count cover cross dress drink email fly hand
    hit lie list lock log lower name note open order pack park place plan play practice press print promise report
    return ride roll run search set show sign sleep slow smoke step study switch tap taste text touch type update
    work book charge chill dig face hop launch load mail mention paste refund register review scan schedule stretch
    test transfer upgrade"""
)
# Verbs whose bare form there more often follows a dropped "I": "love it", "hope so".
STATE = words(
    """admit adore afford agree appreciate become begin believe belong bet bother break care cost deserve die disagree
    dislike doubt end expect fall feel fight fit grow guess happen hate have hear hope hurt know like live lose love
    matter mean mind miss need notice owe prefer realize recall recognize recommend require rock see seem smell sound
    suck suppose tend think travel understand want win wish wonder depend exist remain vary apologize appear arrive
    cause contain crash drain expire fail freeze involve leak occur succeed suffer survive"""
)
VERB = ACTION | STATE
_IRREGULAR_PAST = words(
    """ate became began blew bought broke brought built came caught chose drank drew drove fell felt flew forgot fought
    found gave got grew heard held kept knew lost made meant met paid ran rode said sang sat saw sent slept sold spent
    spoke stole stood stuck taught thought threw told took understood went woke won wore wrote
    dealt dug fed froze hid hung led left lent rang rose sank shook struck swam swore tore"""
)
PARTICIPLE = words("been seen done gone gotten taken eaten given known written heard got had met read thought")


def _third_person(verb: str) -> str:
    if verb.endswith(("s", "sh", "ch", "x", "o")):
        return verb + "es"
    return verb[:-1] + "ies" if verb.endswith("y") and verb[-2] not in "aeou" else verb + "s"


INFLECTED = _IRREGULAR_PAST | {_third_person(verb) for verb in VERB}
GRAMMATICAL = SUBJECT | OBJECT | POINTER | DETERMINER | PREPOSITION | AUXILIARY | WH | NEGATION | CONJUNCTION


def _spellings(table: str) -> dict[str, str]:
    """Read entries of the form `variant variant = standard spelling;`."""
    entries = (entry.split("=") for entry in table.split(";"))
    return {variant: standard.strip() for variants, standard in entries for variant in variants.split()}


SPELLINGS = _spellings(
    """u ya yall y'all = you; ur = your; urs = yours; r = are; pls plz plez = please; thx thanx thnx ty tks = thanks;
    thankyou tysm = thank you; wbu hbu = how about you; hru = how are you; wyd = what are you doing;
    wdym = what do you mean; sup wassup wazzup = what is up; idk dunno = i do not know; idc = i do not care;
    ikr = i know right; nvm nevermind = never mind; np = no problem; lmk = let me know; brb = i will be back;
    ttyl = talk to you later; cya = see you; gn goodnight = good night; gm = good morning; gtg g2g = i have to go;
    goodbye byebye bye-bye good-bye = bye; congrats congratulation = congratulations;
    hiya howdy heya hey-o heyo hullo = hi;
    ok k kk okey = okay; yep yup yea yeh yah ye = yeah; uh-huh um-hum huh-uh mhm mm-hmm = uhhuh; um uhm er erm umm = uh;
    hm mm = hmm; aww awww = aw; woah = whoa; geez = jeez; hah ha heh hehe = haha; ohh = oh; ahh = ah; eww = ew;
    rly = really; srsly = seriously; wat wut = what; cuz coz bc cos 'cause = because; tho = though; abt = about;
    gonna = going to; wanna = want to; gotta = got to; lemme = let me; gimme = give me; c'mon cmon = come on;
    kinda = kind of; whatcha = what are you; whaddya = what do you; didja = did you; d'you = do you; innit = is not it;
    dontcha = do not you; let's lets = let us; can't cant cannot = can not; won't wont = will not; shan't = shall not;
    ain't aint = is not; howre = how are; im = i am; ive = i have; ill = i will; its = it is; youre = you are;
    youve = you have; youll = you will; youd = you would; theyre = they are; theyve = they have; theyll = they will;
    weve = we have; theyd = they would; itll = it will; itd = it would; thatd = that would; hes = he is; shes = she is;
    thats = that is; theres = there is; heres = here is; whats = what is; whos = who is; wheres = where is;
    hows = how is; whens = when is; whys = why is; how'd howd = how did; where'd = where did; what'd = what did;
    why'd = why did; noone = nobody; anyones = anyone; tbh = honestly;
    bday = birthday; tmrw tmr = tomorrow; favourite fav fave = favorite"""
) | {verb + ending: f"{verb} not" for verb in AUXILIARY - {"can"} | {"need"} for ending in ("n't", "nt")}
CLITICS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "is"}
ABBREVIATIONS = words("mr mrs ms dr st jr sr vs prof mt vol approx dept j l p t w f g h m")
