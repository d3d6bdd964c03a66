"""The four kinds of Chinese imperative."""

import re

from rejoinder.functions.rules.chinese_words import ACTION, ADDRESS, CONNECTIVE, END, TIME, YOU, any_of

# What may stand before the verb of an imperative.
_OPENING = re.compile(rf"(?:{CONNECTIVE}|{ADDRESS}|{TIME}|{YOU}|[就也都还可]){{0,4}}")
_FORBID = re.compile(r"不许|不准(?![备确时的啊了]|$)|禁止|严禁|不允许|^不准$|^不得(?![不了劲])|休想")
_MAY_NOT = re.compile(r"不可以(?!的|了|$)|不能(?:再|这样|这么|乱|随便)")
_DISSUADE = re.compile(
    r"别(?!$)|^别$|甭|勿|莫(?=[要慌急怕哭生])|(?<![要需想我他她])(?<!我[才也就都可还])不要(?![脸钱紧命的]|[我你他她]了|了?" + END + ")"
)
_NO_NEED = re.compile(rf"(?:不用|不必|无需)(?:太|再|那么|这么|担心|客气|谢|怕|急|管|理|在意|紧张|着急|麻烦)|少(?:来|[吃喝玩熬说抽]点|废话|装)")
_ASKS_A_FAVOUR = re.compile(
    rf"(?:能不能|可不可以|能否|可否|能|可以|方便)(?:麻烦|请|再|先|也)?[你您]?(?:帮|给我|[借送带发教告][诉]?我|把|不要|别|.{{1,3}}一下)"
)
_POLITE = re.compile(
    any_of(
        """请(?![问假客教了的]|[你您他她]们?[吃喝看]) 麻烦(?![了的啊死事]|$|[你您]了) 拜托 劳驾 烦请 敬请 跪?求(?![婚职生])
        帮(?:我|忙|个忙|帮) 记得(?![我你他她那以当小有上去]|$) 建议 不如 最好(?![的看吃是了听玩]|$)"""
    )
)
_BLUNT = re.compile(
    any_of(
        rf"""(?:快点?|赶紧|赶快|马上|立刻|立即|速度?|抓紧)的?(?![到要])(?:{ACTION})(?!.{{0,6}}了{END}) 赶紧 赶快 快点 快快 滚 闭嘴 住[手口嘴] 站住 走开 放[开手下]
        去死 起[来开]{END} 过来{END} 出[去来]{END} 坐下 跪下 让开 给我(?:滚|闭|站|回|出|过|起|等着|记住|好好) 说{END} 等着{END} 醒醒"""
    )
)
_ADVICE = re.compile(
    any_of(
        rf"""早点{ACTION} 好好(?![吃看听玩喝笑的]{END}){ACTION} 多多?(?:喝|吃|穿|睡|休息|注意|运动|锻炼|关照|指教|保重) 注意(?![到力]) 小心 保重 一定要
        给我(?!的|们?[了啦]|感觉) 带上?我 等我{END} 让我(?:们|来|(.)\1) 稍等 等一?[下等]{END} (?:咱们?|我们)?一起{ACTION}
        (?!谢|想想|说说|亲亲|抱抱|摸摸|等等|走走|点点)(?={ACTION})(.)一?\2.{{0,4}}$ 再?{ACTION}一下(?!.{{0,8}}[了就]) 来[一个点张份] 把.{{1,8}}给我 放心 坚持住"""
    )
)
_PROPOSAL = re.compile(rf"(?:(?:我们|咱们?)?(?:一起|还是|就|先|再|也|多|直接|自己|慢慢|赶紧){{0,2}})(?!还|想|上次|下次|过年){ACTION}.{{0,16}}[吧呗]{END}")
_ABOUT_OTHERS = re.compile(r"我(?:们)?[^\W你]{0,2}$|[他她]们?.?$|[说叫让].{0,2}$|被$")


def imperative(clause: str) -> str | None:
    """Return the clause's kind of imperative, if any."""
    opening = _OPENING.match(clause)
    start = opening.end() if opening else 0
    if _POLITE.match(clause, start):
        return "imperative.request"
    if "不" in clause or "禁" in clause:
        cue = _FORBID.search(clause)
        if (cue and not _ABOUT_OTHERS.search(clause, 0, cue.start())) or _MAY_NOT.match(clause, start):
            return "imperative.forbid"
    if _DISSUADE.search(clause) or _NO_NEED.match(clause, start):
        return "imperative.dissuade"
    if _BLUNT.match(clause, start):
        return "imperative.request" if clause.endswith("吧") and "滚" not in clause else "imperative.command"
    if _ADVICE.match(clause, start) or _PROPOSAL.match(clause, start):
        return "imperative.request"
    return None


def asks_a_favour(clause: str) -> bool:
    """Is this question a request in all but form?"""
    opening = _OPENING.match(clause)
    return _ASKS_A_FAVOUR.match(clause, opening.end() if opening else 0) is not None
