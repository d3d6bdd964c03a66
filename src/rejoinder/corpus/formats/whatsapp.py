"""WhatsApp's exported chats, from Android or iOS, in any locale."""

import re
from collections import Counter
from collections.abc import Iterator

from rejoinder.corpus.conversations import Message, split_at_silences
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.lines import read_lines
from rejoinder.corpus.pairs import clean
from rejoinder.corpus.roles import sides_of
from rejoinder.corpus.sources import MAX_RECORD, Source, too_long
from rejoinder.corpus.times import Stamp, parse_stamp, stamp_seconds

_MARK = "\u200e"  # iOS puts it before whatever the app wrote
_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_START = re.compile(r"[\u200e\u200f\u202a-\u202e\ufeff ]*(?:\[([^\]\t]{10,40})\]:? |(\d[^\t]{9,40}?)\s[-–]\s)")
_LONG_WORDS = re.compile(r"[^\W\d]{12}|(?:[^\W\d]{2,}\W+){4}")  # a sentence with a date in it is no stamp
_AUTHOR = re.compile(r"([^:\n]{1,80}?)(?::(?:\s|$)|：)")
_QUOTES = re.compile('["“”„«»]')
_EDITED = re.compile(
    r"\u200e<[^<>]{1,80}>$|<[^<>]{0,60}(edit|bearbeitet|modifi|bewerkt|изменен|düzenlendi|编辑|編輯|編集)[^<>]{0,30}>$",
    re.I,
)
_MEDIA = re.compile(
    r"<[^\W\d_][^<>=/]{0,80}(?: [^<>=/]{1,200}|[^\x00-\x7f])>|[^\n]{1,200}\.\w{2,5} \((file attached|Datei angehängt"
    r"|archivo adjunto|arquivo anexado|fichier joint|file allegato|bestand bijgevoegd|файл добавлен)\)"
    r"|[A-Z]{3}-\d{8}-WA\d+\.\w+ \(.{1,40}\)|(image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|\w{1,20}: https://maps\.google\.com/\S*|live location shared|null"
)
_NOTICE = re.compile(
    r"(This message was deleted|You deleted this message|Missed (group )?(voice|video) call|Waiting for this message.*"
    r"|Messages (and calls|to this (chat|group)) are (now secured with )?end-to-end encrypt.*|POLL:\n.*"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Verpasster (Sprach|Video)anruf"
    r"|Se eliminó este mensaje|Eliminaste este mensaje|Este mensaje fue eliminado|(Videol|L)lamada( de voz)? perdida"
    r"|Mensagem apagada|Es[st]a mensagem foi apagada|Você apagou es[st]a mensagem|Chamada de (voz|vídeo) perdida"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Appel (vocal|vidéo) manqué"
    r"|Questo messaggio è stato eliminato|Hai eliminato questo messaggio|Dit bericht is verwijderd"
    r"|Данное сообщение удалено|Вы удалили данное сообщение|Bu mesaj silindi|Pesan ini (telah )?dihapus"
    r"|(这条|此)(消息|信息)已被?删除|此訊息已被?刪除)[.。]?",
    re.S,
)


def message_start(line: str) -> tuple[Stamp, bool, str] | None:
    """The time of the message that the line starts, whether it is in iOS's style, and the rest of the line."""
    if not (start := _START.match(line)) or _LONG_WORDS.search(written := _INVISIBLE.sub("", start[1] or start[2])):
        return None
    stamp = parse_stamp(written)
    return (stamp, bool(start[1]), line[start.end() :]) if stamp and stamp[1] is not None else None


def read_whatsapp(job: Job) -> Items:
    messages, stamps = [], []
    for stamp, is_ios, is_marked, entry in _entries(job.source):
        # In a system line, a colon can only stand inside the quoted name of a group.
        if not (author := _AUTHOR.match(entry)) or len(_QUOTES.findall(author[1])) % 2:
            job.pass_over("system lines")
            continue
        written = _EDITED.sub("", entry[author.end() :].strip())
        if is_ios and written.startswith(_MARK) and not written.startswith(f"{_MARK}@"):
            job.pass_over("media placeholders" if is_marked else "system lines")
        elif _NOTICE.fullmatch(_visible(written)):
            job.pass_over("system lines")
        elif text := _without_media(written, is_ios and is_marked):
            speaker = " ".join(_visible(author[1]).removeprefix("~").split())
            messages.append(Message(text, speaker, speaker))
            stamps.append(stamp)
        else:
            job.pass_over("media placeholders")
    seconds = next(iter(stamp_seconds(stamps)), [])
    return split_at_silences(messages, seconds, sides_of(Counter(message.role for message in messages), both=True))


def _entries(source: Source) -> Iterator[tuple[Stamp, bool, bool, str]]:
    """Each message with the lines that follow it. A stamp in the other style was pasted into a message."""
    opening: tuple[Stamp, bool, bool] | None = None
    lines: list[str] = []
    size = 0
    for number, line in enumerate(read_lines(source), start=1):
        if (start := message_start(line)) and (opening is None or start[1] == opening[1]):
            if opening:
                yield *opening, "".join(lines)
            opening, lines, size = (start[0], start[1], line.startswith(_MARK)), [start[2]], len(line)
        elif opening:
            lines.append(line)
            if (size := size + len(line)) > MAX_RECORD:
                raise too_long(f"{source.name}, line {number}")
    if opening:
        yield *opening, "".join(lines)


def _without_media(text: str, has_attachment: bool) -> str:
    """A caption stays. It stands before the placeholder on iOS, and on the line below on Android."""
    if has_attachment and _MARK in text:
        caption = _visible(text.partition(_MARK)[0])
        return "" if re.search(r"\.\w{2,5}( •.*)?$", caption[-200:]) else caption  # a document's name
    first, _, rest = (text := _visible(text)).partition("\n")
    return clean(rest) if len(first) < 400 and _MEDIA.fullmatch(first.strip()) else text


def _visible(text: str) -> str:
    return clean(_INVISIBLE.sub("", text))
