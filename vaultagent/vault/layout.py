"""The agent's own folders and notes in a vault. Their names are the same in every language."""

FORMAT = 1  # of the layout, as agent_format in State.md

AGENT = "Agent"
AGENDA = "Agent/Agenda"
ARCHIVE = "Agent/Archive"
ARRIVALS = "Agent/Arrivals"
AWAITED = "Agent/Awaited"
BODY = "Agent/Body.md"
CONCEPTS = "Agent/Memory/Concepts"
CONVERSATIONS = "Agent/Conversations"
CURSOR = "Agent/Memory/Sleep.md"
DIET = "Agent/Diet.md"
EPISODES = "Agent/Memory/Episodes"
FORGOTTEN = "Agent/Memory/Forgotten.md"
HEARTBEAT = "Agent/Heartbeat.md"
HOME = "Agent/Home.md"
HOST = "Agent/Host.md"
IDENTITY = "Agent/Identity"
IMPORTED = "Agent/Conversations/Telegram"
INTAKE = "Agent/Intake.md"
INTENTIONS = "Agent/Intentions"
JOURNAL = "Agent/Journal"
KNOWLEDGE = "Agent/Knowledge"
LESSONS = "Agent/Memory/Lessons"
LEXICON = "Agent/Lexicon.md"
LIVE = "Agent/.live.json"
LOG = "Agent/Log"
MEMORY = "Agent/Memory"
MESSAGES = "Agent/Messages"
NEEDS = "Agent/Needs"
NOTES = "Agent/Notes"
OUTBOX = "Agent/Outbox"
PORTRAIT = "Agent/Portrait.svg"
PROPOSALS = "Agent/Proposals"
QUEUE = "Agent/Queue"
READING = "Agent/Memory/Reading"
REPORTS = "Agent/Reports"
SAID = "Agent/Said.md"
SEEDS = "Agent/Seeds"
SETTINGS = "Agent/Settings.md"
SOURCES = "Agent/Memory/Sources"
SPEND = "Agent/Spend.md"
STATE = "Agent/State.md"
SUPERSEDED = "Agent/Archive/Superseded.md"
TASKS = "Agent/Tasks"
WATCHED = "Agent/Watched.md"
WORK = "Agent/Work"
WORKING = "Agent/Memory/Working.md"

RECORDS = (CONVERSATIONS, MEMORY, JOURNAL)  # many blocks to a note, each made on its own
COMPOSED = (NOTES, INTENTIONS, OUTBOX, PROPOSALS, WORK)  # each note made as a whole
# What the agent keeps for its own running. Neither the note table nor search holds any of it.
INTERNAL = (
    ARCHIVE, ARRIVALS, AWAITED, BODY, CONCEPTS, CURSOR, DIET, FORGOTTEN, HEARTBEAT, HOME, HOST,
    INTAKE, LEXICON, LOG, MESSAGES, NEEDS, OUTBOX, PROPOSALS, QUEUE, REPORTS, SAID, SETTINGS,
    SOURCES, SPEND, STATE, WATCHED, WORK, WORKING,
)  # fmt: skip
