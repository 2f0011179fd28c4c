// Ordinary words of the kind that products are named after, written out by a model. The catalog's own prose adds more.
import { stem } from "./words.ts";

const WORDS = `
abstract acorn acuity admin affinity affirm agent air airframe airline alchemy alloy amplitude anchor angel anvil
apartment apex apple arc archive arena art asana atlas attentive audible aura aurora awake axiom
badge bamboo base basecamp beacon beam bear beat beehive bench bento best bill bird bison bit blink block blog bloom
blue board bolt book booking boost box branch brave braze breeze brew bridge bright bubble buffer bumble bun buy buzz
cal calendar calm camp candy canopy canvas capsule captivate card cart cash cast catalyst chain chase check chess
chime chorus chrome circle city clarity class clay clear clerk click clip clock close cloud clover coda coffee coin
column comet company compass confluence connect console contact convex copper core courier cove craft creator crew
crisp crow crunch current cursor customer cypress
daily dash data day deal deep delta depot deputy dice discord discourse dock docker dog domain domino door dot dove
draft dream drift drip drive drone drop drudge dub duck dune
eagle earthquake easy echo edgar edge elastic element eleven ember envoy epic eventual excel exchange expense explore
expo express
fable factor falcon fast fathom feed fellow fern fidelity finance finch fire firefly fitness flare flash fleet flex
flight flock flow flux fly folk food forge fork form found fountain fox frame free fresh front fuel fusion
galaxy garden gem ghost giant glass glean glide glow go goat gold gong good grain granola graph grass gravity great
green grid grip ground grove guru gusto
habit harbor harness harvest haven hazel head heap height helm help hero hex high hinge history hive home honey
honeycomb hook hop hopper horizon hotel house hover hub hue hunt hunter
ice image impact incident indeed ink insight instant intercom iris iron island ivy jam jasper jet job jobber journey
joy juniper kayak keen keep keeper key kick kindle kit kite knack knock
lab ladder lambda lantern lark lattice launch layer lead leaf ledger lemon lemonade lens level lever light lime line
linear link list lithic lob local location lock loft loom loop lotus lunar lunch
magic mail make mango manual map maple marginal market marketplace mask matrix matter maze medium meet mercury merge
mesh meter metronome mint mirror mix modal mode moment momentum monarch monday money monkey monster moon mosaic
motion movie mural muse
name neon nest net new news next nimble noble node nomad north note notion nova nudge
oak oasis obsidian ocean octopus office olive one onyx opal open opera oracle orb orbit orchid order otter outline
outlook outreach overcast owl oyster
pad paddle page pal panda paper parallel parcel passage path patron pay peak pear pebble pepper perplexity persona
phantom photo pilot pin pine pinecone pipe pitch pixel pizza plaid plain plane planet platform plausible plum pocket
podcast podium point polar polygon pop porter post postman postmark power prism product prompt proof proton public
pulse push pushover puzzle pylon quick quill quire quiver
rabbit radar radio railway rain raindrop rally ramp range rapid raven ray reach read reader real recall recharge
recipe reclaim red reed reflect relay remarkable remote render replicate report request resend reservation resolve
retool reverb revolution ring ripple rippling rise river roam robin rock rocket root rover run runway
safari safe sage sail salt scale scout scrape scribe seal search seat seed segment seller send sense sentinel sentry
service set setlist shade shadow shell shield shift ship shop shortcut signal simple sketch sky slab slack slate
sleeper slice slick slide smart snap snow snowflake social sonar sound space spark speed sphere splash splice split
spot spring sprout square stack stage stamp star stash station steam step stitch stone store storm story stream
stride strike stripe studio sugar summit sun super superhuman surge swan swarm sweep swift switch
table tail talk tally tango tap target task team telegram tempo temporal tender thing thread threads thunder ticket
tidal tide tiger tile time tinder toast today together toggle tonight torch tower trace track trade trail train
transistor tree trek trend tribe trigger trip true trust tune turbo twist twitch type
union unit unity up upstart valley vanguard vapor vault vector venture verge vibe view vine vision visit vital voice
wallet wander wanderlust war warp watch wave way wealth weather weave web whale wheel whimsical whisper whoop wild
willow wind wire wise wish wiz wolf word work workable workday world yard yelp zap zen zenith zero zest zip zone zoom
`;

const STEMS = new Set(WORDS.trim().split(/\s+/).map(stem));

export const isEverydayWord = (word: string): boolean => STEMS.has(stem(word));
