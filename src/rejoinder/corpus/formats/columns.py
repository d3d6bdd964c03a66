"""The names that the fields of a pair, or of a message, go by in people's files. Earlier names win."""

import re
from collections.abc import Sequence

from rejoinder.corpus.pairs import Needed
from rejoinder.corpus.reading import Reading
from rejoinder.errors import RejoinderError

Places = dict[str, int]  # a pair's fields, or with "text" a message's, by column

_words = str.split
_PAIRS = [
    *(("post", "reply"), ("post", "response"), ("message", "reply"), ("message", "response")),
    *(("prompt", "response"), ("prompt", "completion"), ("query", "response")),
    *(("instruction", "output"), ("instruction", "response"), ("context", "response")),
    *(("question", "answer"), ("source", "target"), ("微博", "评论"), ("微博内容", "评论内容")),
]
_POSTS = _words("""post posts prompt query question questions instruction input inputtext context request src
    customermessage usermessage userinput customerquery 问题 問題 提问 问题内容 帖子 帖子内容 原帖""")
_REPLIES = _words("""reply replies response responses answer answers completion output outputtext targettext tgt
    agentreply agentresponse agentmessage botresponse assistantresponse 回答 回复 回覆 答案 回答内容 回复内容""")
# These may also hold people's names, so they are the texts only where no other column is.
_ASKERS = _words("customer user human client q 客户 用户 问")
_ANSWERERS = _words("agent assistant bot chatbot gpt a 客服 答")
_LONE_REPLIES = _words("text sentence utterance candidate suggestion replies responses answers candidates")
_LONE_POSTS = _words("posts questions text sentence utterance")
_CONVERSATIONS = """conversationid conversation dialogueid dialogid convid convoid ticketid ticketnumber ticket threadid
    chatid sessionid caseid callid messagetreeid root thread session dialogue dialog chat
    roomid channelid 会话id 对话id 会话编号 工单号 工单编号"""
_OF_PAIR = {
    "post_function": ["postfunction"],
    "reply_function": ["replyfunction"],
    "references": ["references"],
    "conversation": ["conversationid", "conversation"],
}
_OF_MESSAGE = {
    field: _words(names)
    for field, names in {
        "text": """text utterance message plainbody body content messagetext messagebody messagecontent bodytext
            commentbody commenttext comment msg value sentence line 内容 消息 消息内容""",
        "conversation": _CONVERSATIONS,
        "speaker": """speaker speakername sender sendername author authorname from fromname username user speakerid
            senderid authorid fromid userid character who participant name 说话人 发送者 发言人""",
        "role": """role speakerrole authorrole senderrole userrole authortype sendertype speakertype usertype fromtype
            party side direction inbound isinbound incoming iscustomer fromcustomer isagent isstaff 角色""",
        "id": "messageid tweetid commentid id utteranceid",
        "parent": """replyto replytoid replytomessageid inreplyto inreplytoid inresponsetotweetid inreplytostatusid
            parentid parentmessageid parent""",
        "index": """turn turnid turnindex turnidx turnnumber turnno utteranceid utteranceidx utteranceindex messageindex
            messagenumber messageorder sequence seq position index idx""",
        "time": """timestamp createdat sentat datetime created sent createdtime senttime messagetime timestampms
            createdutc ts time starttime 时间 发送时间""",
        "date": "date createddate sentdate day 日期",
        "public": "public ispublic commentpublic",
        "private": "private isprivate internal isinternal isnote internalnote",
        "kind": "parttype messagetype commenttype visibility type kind",
    }.items()
}
_OPTIONS = ("post", "reply", "text", "conversation", "speaker")
_NOT_LETTERS = re.compile(r"[\W_]+")


def plain(name: str) -> str:
    return _NOT_LETTERS.sub("", name).casefold()


def chosen_columns(reading: Reading) -> dict[str, str]:
    return {field: str(name) for field in _OPTIONS if (name := reading.get(f"{field}_column"))}


def locate(names: Sequence[str], reading: Reading, needed: Needed) -> Places | None:
    """None means that these are not the names of such a table."""
    header, chosen = _Header(names), {}
    for field, name in chosen_columns(reading).items():
        if (place := names.index(name) if name in names else header.find([plain(name)])) is None:
            return None
        chosen[field] = place
    by_speaker = "speaker" in chosen or "speaker" in reading
    sides = None if "text" in chosen else _sides(header, chosen)
    message = {} if chosen.keys() & {"post", "reply"} else locate_message(names, chosen)
    if sides and not (by_speaker and message):
        return header.fields(_OF_PAIR, chosen | sides, once=True)
    talk = message.keys() & {"conversation", "parent", "speaker", "role"}
    is_log = talk & {"conversation", "parent"} and talk & {"speaker", "role"}
    if needed != "both" and not by_speaker and not (needed == "reply" and is_log):
        lone = _lone_side(header, chosen, needed, message.get("text"))
        return header.fields(_OF_PAIR, lone, once=True) if lone else None
    return message if talk or "text" in chosen else None


def locate_message(names: Sequence[str], chosen: Places | None = None) -> Places:
    places = _Header(names).fields(_OF_MESSAGE, chosen or {})
    return places if "text" in places else {}


def missing(kind: str, names: Sequence[str], reading: Reading, needed: Needed) -> str:
    shown = ", ".join(f'"{name[:40]}"' for name in names[:12] if name.strip()) or "(none)"
    known = set(map(plain, names))
    if absent := [name for name in chosen_columns(reading).values() if plain(name) not in known]:
        return f'found the {kind} {shown}, and none is "{absent[0]}".'
    if needed == "reply":
        return f'found the {kind} {shown}, and none is "reply". Name one so.'
    if needed != "both":
        return f'found the {kind} {shown}, and none is "text", "post" or "reply". Name one with --text-column.'
    return (
        f'found the {kind} {shown}, and a pair needs "post" and "reply". Name them with --post-column and '
        "--reply-column or, for a message a row, give --text-column, --conversation-column and --speaker-column."
    )


class _Header:
    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.plain = names, [plain(name) for name in names]

    def find(self, choices: Sequence[str], once: bool = True) -> int | None:
        name = next((name for name in choices if name and name in self.plain), None)
        if name is not None and once and self.plain.count(name) > 1:
            first = self.names[self.plain.index(name)]
            raise RejoinderError(f'"{first}" is named twice. Remove or rename one of the two.')
        return None if name is None else self.plain.index(name)

    def fields(self, choices: dict[str, list[str]], chosen: Places, once: bool = False) -> Places:
        """The chosen places, and those of the other fields among the columns that are left."""
        taken = {self.plain[place] for place in chosen.values()}
        found = {
            field: self.find([name for name in names if name not in taken], once)
            for field, names in choices.items()
            if field not in chosen
        }
        return {field: place for field, place in found.items() if place is not None} | chosen


def _sides(header: _Header, chosen: Places) -> Places | None:
    choices = [*(([post], [reply]) for post, reply in _PAIRS), (_POSTS, _REPLIES)]
    if chosen.keys() & {"post", "reply"} or header.find(_OF_MESSAGE["text"], once=False) is None:
        choices.append((_POSTS + _ASKERS, _REPLIES + _ANSWERERS))
    for posts, replies in choices:
        wanted = {side: names for side, names in (("post", posts), ("reply", replies)) if side not in chosen}
        if not all(set(names) & set(header.plain) for names in wanted.values()):
            continue
        sides = header.fields(wanted, {side: chosen[side] for side in ("post", "reply") if side in chosen}, once=True)
        if len(sides) == 2:
            alpaca = header.plain[sides["post"]] == "instruction" and "post" not in chosen
            return header.fields({"input": ["input", "context"]}, sides) if alpaca else sides
    return None


def _lone_side(header: _Header, chosen: Places, needed: Needed, text: int | None) -> Places:
    side = "post" if needed == "post" else "reply"
    if given := {side if field == "text" else field: place for field, place in chosen.items() if field in _OPTIONS[:3]}:
        return given if needed == "either" or needed in given else {}
    names = {
        "reply": [reply for _, reply in _PAIRS] + _LONE_REPLIES,
        "post": [post for post, _ in _PAIRS] + _LONE_POSTS,
    }
    for field, choices in names.items():
        if needed in (field, "either") and (place := header.find(choices)) is not None:
            return {field: place}
    return {} if text is None else {side: text}
