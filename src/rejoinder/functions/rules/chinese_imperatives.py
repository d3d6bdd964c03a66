"""The four kinds of Chinese imperative."""

import re

from rejoinder.functions.rules.chinese_words import ACTION, END, HEDGE, OPENER, any_of, patterns

_OPENING = re.compile(f"{OPENER}{{1,4}}")
_OPENS_A_STATEMENT = re.compile("我(?![们俩])|不(?!如)|好(?!好)|[他她它这是对哈很没有在已真太谢啊哦会能只又才]|$")
# What, before a cue in the middle of a clause, makes the clause a report about someone.
_REPORTED = re.compile(r"(?:我们?|[他她]们?)[^\W你]{0,2}$|[说叫让被].{0,2}$|[得要想会能才很太么尽]$")
_OWN_DEED = re.compile("(?:.{0,3}我(?!们$)|.{0,3}[他她]|.*[还都会想])[^你]{0,6}$|我[还要在].{0,6}$")
_DEED = re.compile(f"(?!.*(?:[是有没不很太都才早已还]|本来|明明|[了的得]$)).*{ACTION}(?<!点)")

_AGAINST = re.compile("[不禁休勿别甭莫少无]")  # every rule that forbids or dissuades needs one of these
_FORBID = re.compile(
    any_of(
        f"不许 不准(?![备确时的了]|{END}) 不准(?<=^不准)$ 禁止 严禁 不允许 休想 你不能(?!.*[的吧了]$)",
        "不得(?:入内|擅自|随意|私自|无礼|有误)",
    )
)
_MAY_NOT = re.compile(
    any_of(
        "(?:绝对?)?不可以(?!的|了|吧) 不得在",
        # 不能 mostly means "cannot", so it needs a listener, a place or a manner.
        "不能(?:再(?!.{1,2}了)|这样|这么|乱|随便) (?:(?<=[你万])|这[里儿]|此处)不能(?!.*[的吧]$)",
    )
)
# 不要太 before a word of praise means "so very".
_NOT_ADVICE = f"[脸钱紧命的]|太(?:[好棒赞帅美萌酷牛爽像]|明显|可爱|幸福|厉害)|[我你他她]了|(?:[了吧]{END}|$)"
_DISSUADE = re.compile(
    any_of(
        "别(?=.) 别(?<=^别) 甭 勿 莫(?=[要慌急怕哭生])",
        # With a subject other than the listener, or with no verb, 不要 means "does not want".
        f"不要(?<![要需想我他她]不要)(?<![我他她][才也就都可还]不要)(?!{_NOT_ADVICE})",
    )
)
_NO_NEED = re.compile(
    any_of(
        "不[用必](?:太|再|那么|这么|担心|客气|谢|怕|急|管|理|在意|紧张|着急|麻烦|羡慕|难过|纠结)",
        "少(?:来|[吃喝玩熬说抽看]点|废话|装|熬夜|[吃喝抽]|管) 无需担心 不[哭慌急]$ 不建议",
    )
)

_CAN = any_of("能不能 可不可以 能否 可否 能 可以 方便")
_FAVOUR = any_of(
    "帮 给我 [借送带发教告陪等]诉?我 [给来发]个 让我 [看听试]{2} 把 不要 别",
    ".{1,3}一下 .{1,2}一?点[吗么嘛]?$",
)
_ASKS_A_FAVOUR = re.compile(
    f"(?<![我他她么]){_CAN}(?:麻烦|请|再|先|也)?[你您]?{_FAVOUR}|^(?:请|麻烦)[你您帮给]|^[你您]?帮我"
)
_POLITE = re.compile(
    any_of(
        f"请(?![问假客了的勿]|[你您他她]们?[吃喝看]|{END}) 麻烦(?=[你您大再先尽快].(?<!了)|{ACTION})",
        "拜托 劳驾 烦请 敬请 跪?求(?![婚职生之]) 帮(?:我|忙|个忙|帮)(?!.*了$)",
        f"(?<![你还])记得(?=[要多早先别按]|{ACTION})(?![上去]|.*[过了的]$)",  # "remember to", not "I remember"
        f"建议 不如.*(?:吧|算了) 最好(?:是?{ACTION}|还是|不要|别|先)(?<![看吃听玩用])",
    )
)

# 快…了 means "about to", and 马上 alone is the speaker's own promise.
_HURRY = patterns(
    f"(?:快[点快]?|(?<=你)马上|立刻|立即|速[度速]|抓紧)的?(?![要过上下放生开]){ACTION}(?!.{{0,6}}[了啦]呢?{END})",
    f"直接{ACTION}(?!.*[了的就]) 快点?{END}(?<!啦) 快(?:过来|上|放|开|到.{{1,5}}来$)",
)
_MOVE = patterns(
    f"滚(?!滚[^滚]|[烫动筒]) 走$ 等我$ 走开 让开 站[住好] 站?起[来开]{END} [过回进]来$ 出[去来]$ 坐[下好] [跪趴躺]下",
    "[退靠]后 后退 停下?$ 跟我[来走]$ [上下]车$ (?<=你)(?:过来|[走去]$)",
    f"去死 去{ACTION}.{{0,3}}去$ (?:睡觉|吃饭|学习|干活|写作业|一边|边儿?)去",
)
_OBEY = patterns(
    f"闭[嘴上] 住[手口嘴] 说{END}(?<=^.) 说(?:人话|重点) 听(?:着$|好|我的?话|我说$) 看着我$ 等着{END} 醒醒",
    "记住(?![了啦]) (?<=你)必须 给(?:[爷爹朕]|老[子娘]|哀家). 给我(?:滚|闭|站|回|出|过|起|记住|好好|老实|.着)",
)
_HANDLE = patterns(f"把[^了]{{1,10}}(?:{ACTION}|[掉好住上下])$ 放[开手下] [交拿]出来 拿来$ 举起 打开(?!.*[了就的])")
_BLUNT = re.compile(any_of(_HURRY, _MOVE, _OBEY, _HANDLE))
# These ask wherever they stand in a clause, so a topic, a time or a name may come first.
_ASKS_ANYWHERE = re.compile(
    any_of(
        f"请(?<![申邀聘宴我他她来去要想会没不谁]请)(?:勿|不要|[快先多你您]|大家|(?![吃喝]){ACTION})(?![吃喝]|.*[了的]$)",
        f"记得(?<![我还不都只就才也你他她会]记得)(?=.{{0,2}}{ACTION}|[要多早先]|.我)(?![上去我你他她]|.*[过了的]$)",
        "求(?<![要追需请诉寻渴力不所苛恳祈供在我事]求)(?![婚职生之学知解])(?=.{1,4}$)",
        "注意(?:安全|身体|休息|保暖|防|查收) 小心(?:点|[哈哦啊]$) 多(?<=[你就要]多)[吃喝穿睡]点",
        "早点(?<=[要你]早点)(?:睡|休息) 可以(?:考虑|试[试一下])",
        "告诉我(?<![他她你没不人才就快]告诉我)(?![们的]|.*了$) 给我(?:看看|看$|看[啊呀]|瞧|尝|[发寄留](?!.*[了的]))",
        "带带我 带[上着]我$ 跟我说(?<![他她你没不还就才]跟我说)$ 找我(?<=[来再就]找我)(?!.*[了的]$)",
        "一下(?<!了一下)[啊呀哦啦嘛哈]?$(?<![了我]..一下)(?<!一下一下) 试(?<!我试)一?试[啊呀哦]?$(?<!我.试试)",
        f"一起(?<![想在]一起)(?<![跟和][你他她]一起){ACTION}(?!.*[过的了])",
    )
)
_HURRY_ANYWHERE = re.compile(f"赶[紧快](?!.{{0,6}}了$(?<!算了))|快点{ACTION}|快[来去回](?!.*了)|[睡觉饭]觉?去$|滚滚滚")

_TAKE_CARE = patterns(
    f"早点{ACTION} 好好(?![吃看听玩喝笑](?:的|{END})){ACTION} 保重 照顾好 放心(?!了) 坚持住 一定要(?!.*的$)",
    "常(?:联系|来|回) 善待 珍[爱惜] 注意(?![到力]) 小心(?![眼翼脏肝]) 多[读学出来想][^了的]{1,4}$",
    "多多?(?:[喝吃穿睡发看]|休息|注意|运动|锻炼|关照|指教|保重|支持)",
    "要(?:好好|乖|记得|坚持|照顾|注意|小心|多[多喝吃穿睡休注运]|(?:仔细|认真|开心|加油|幸福|多).{0,4}[哦啊呀哟]$)",
    "(?:冷静|淡定|小声|安静|严肃|认真|悠着|自信|开心|细心|低调|温柔|成熟|正经|稳重|[慢轻乖]|[穿吃]多)一?点",
)
_FOR_ME = patterns(
    "再?给我(?![的们了啦]|感觉|.*[了的]$) 带[上带]?我 告诉我 教教?我 相信我 私[我信聊] 叫上",
    f"来?让我(?:们|来|(?={ACTION})(?P<mine>.)(?P=mine))",
)
# A doubled verb, 一下 and 点 all make an action small, and so polite to ask for.
_A_LITTLE = patterns(
    f"去.{{1,6}}看看 稍等 等一?[下等]{END} [再先]{ACTION}{{1,2}}一[下声个张次遍](?!.*[了就])",
    "[亲抱笑来]一个$ 再?来[一两个点张份] [吃喝买穿]点(?!.*[了就]) [讲说唱]个.{1,3}$",
)
_INVITE = patterns(
    "(?:咱[们俩]?|我[们俩])?一(?:起|块儿)(?!.*(?:[过了都就很]|的$)).",
    f"过?[来去](?:{ACTION}.{{0,3}}|我.{{1,4}}|[^了的过].)?[啊呀嘛]$",
    "来(?![了的过自得不回到源年日去啦]|.*[了的过是就不没也都])[^,]{2,9}$",
)
_AFTER_A_VERB = any_of(
    "(?![想说亲抱摸等点走哭笑生过上下回分])(?P<verb>.)一?(?P=verb).{0,4}$",
    f"{ACTION}{{1,2}}(?:我{END}(?<![想给说]我)|一[下声](?!.*[了就])) (?<!你){ACTION}{{1,2}}嘛$",
)
_AFTER_YOU = any_of(
    "猜$ 去[^了的过]{1,12}$ 应该[早多少去先好] .{1,2}(?<![一放留剩坐])下[^了的]{0,4}$",
    f"可以(?!.*[了的]$).{{0,3}}{ACTION}",
)
_GENTLE = re.compile(
    any_of(
        _TAKE_CARE,
        _FOR_ME,
        _A_LITTLE,
        _INVITE,
        f"(?={ACTION}){_AFTER_A_VERB} (?:(?<=[你您])|(?<=你也)){_AFTER_YOU}",
    )
)

_MANNER = any_of("一起 还是 就 先 再 也 多 早点? 快点? 直接 自己 慢慢 赶紧 好好 安心 乖乖")
# Before 吧, these open a guess about what has happened.
_NOT_A_DEED = any_of("还 想 加油 [上下](?:次|个|周|午) .的 过年 下[雨雪课班]了 [出起]来了 .[错到过完懂] .不")
_PROPOSAL = re.compile(
    any_of(
        f"(?:我们|我(?=[来帮给带陪请送]))?{_MANNER}{{0,2}}(?!{_NOT_A_DEED}){ACTION}(?!.*(?:[是会没]|{HEDGE})).*[吧呗]{END}",
        ".*(?:[帮给让]我|就让|一起|咱|[你那]就|[你们]还是).*[吧呗]$ .{3,}呗$(?<![了是的]呗)",
        "(?<=[你那]就).+吧$ (?<=你还是).+吧$ (?!我).*还是[^,]{2,}(?<![的了好])吧$",
        # With an action and no sign of a guess, 吧 proposes.
        f"(?!我[^们]|.*(?:[是会没不很挺太该得过错]|还[好行]|{HEDGE})).*{ACTION}.*(?<![了的过])吧{END}",
    )
)


def imperative(clause: str) -> str | None:
    """Return the clause's kind of imperative, if any."""
    start = _verb_start(clause)
    # Most clauses open as statements do, which rules out every pattern that needs the verb first.
    verb_first = not _OPENS_A_STATEMENT.match(clause, start)
    if verb_first and _POLITE.match(clause, start):
        return "imperative.request"
    if (cue := _ASKS_ANYWHERE.search(clause)) and not _OWN_DEED.match(clause, 0, cue.start()):
        return "imperative.request"
    if _AGAINST.search(clause):
        if _addresses_the_listener(_FORBID, clause) or _MAY_NOT.match(clause, start):
            return "imperative.forbid"
        if _DISSUADE.search(clause) or _NO_NEED.match(clause, start):
            return "imperative.dissuade"
    if (verb_first and _BLUNT.match(clause, start)) or _hurries(clause):
        softened = clause.endswith(("吧", "一下")) and "滚" not in clause and "死" not in clause
        return "imperative.request" if softened else "imperative.command"
    if verb_first and _GENTLE.match(clause, start):
        return "imperative.request"
    if ("吧" in clause or "呗" in clause) and _PROPOSAL.match(clause, start):
        return "imperative.request"
    return None


def asks_a_favour(clause: str) -> bool:
    """Is this yes-no question a request in all but form?"""
    return _ASKS_A_FAVOUR.search(clause) is not None


def could_be_done(clause: str) -> bool:
    """Before 好吗, do these words propose an action rather than insist on a fact?"""
    return _DEED.match(clause) is not None


def _verb_start(clause: str) -> int:
    opening = _OPENING.match(clause)
    return opening.end() if opening else 0


def _hurries(clause: str) -> bool:
    return ("快" in clause or "赶" in clause) and _addresses_the_listener(_HURRY_ANYWHERE, clause)


def _addresses_the_listener(cues: re.Pattern[str], clause: str) -> bool:
    cue = cues.search(clause)
    return cue is not None and not _REPORTED.search(clause, 0, cue.start())
