"""The three kinds of Chinese exclamation."""

import re

from rejoinder.functions.rules.chinese_words import ADDRESS, HEDGE, PARTICLES, QUALITY, any_of, patterns

# These patterns read a whole sentence, with a comma before and after each clause.
_CLAUSE_END = f"[{PARTICLES}]{{0,3}},"
_THANKS = patterns(
    f"谢谢(?<!说谢谢) 多谢 感谢 感恩 谢(?<![谢经凋花]谢)[啦了]{_CLAUSE_END} 辛苦[你您]?[了啦]{_CLAUSE_END}",
    ",(?:thanks?|thx|3q) 抱歉(?<=[很常真的,]抱歉)[^,]{0,2},$ ,不客气",
)
_HELLO = patterns(
    f"你们?好{_CLAUSE_END}(?<![对为比没有]你好,)(?<![对为]你好.,) 您好 大家好{_CLAUSE_END}",
    f",(?:{ADDRESS}|女神|美女|帅哥)好,",
    f"好(?<=[早晚]上好|[上中下]午好|[新过]年好|周末好|.[友姐哥妹师士总叔]好){_CLAUSE_END} 早安 午安 ,早[啊呀安哦]?,",
    "欢迎(?<![受不]欢迎)(?!关注|转发) 好久[不没]见(?![过到]) 幸会 ,(?:嗨,|哈[喽啰罗]|(?:hi|hello)(?![a-z]))",
)
_GOODBYE = patterns(
    "晚安(?<![说的]晚安) ,安安?, 好梦 再见(?![到面]) 拜拜 告辞 ,bye",
    f"见(?<=[明后]天见|回头见|下[次周]见|到时见|[晚早]上见|[上中下]午见|.[场口校]见){_CLAUSE_END}",
)
_WISH = patterns(
    f"祝(?<![的庆]祝)(?!福的) ,愿(?![意望]) 恭喜 吉祥{_CLAUSE_END} 加油(?![站中]) 好运{_CLAUSE_END} 生日快乐 新年快乐",
    ",生快 ,同乐",
    f"快乐(?<![很不的得最更么是要求会都定]快乐){_CLAUSE_END} 愉快(?<![很不的得太]愉快){_CLAUSE_END}",
    "天天开心 一路(?:[顺平]|走好) 百年好合 早生贵子 万事如意 心想事成 早日康复 身体健康(?<![求了]身体健康) 一切顺利",
)
_GREETING = re.compile(any_of(_THANKS, _HELLO, _GOODBYE, _WISH))

_INTERJECTION = re.compile(
    any_of(
        "啊啊 啧啧 哇[塞哇咔噻] 艾玛 omg wow 我的[天妈神][啊呐呀,]",
        ",(?:哇|天[啊呐呀]|妈[呀耶]|[哎唉][呀哟呦],[^,]{1,5},$)",
        "卧槽 尼玛 我[靠擦操草勒艹] 妈蛋 玛德 天[了啦]噜",
        ",(?:我了?个?去,|[靠艹草擦操],|妈的|我[日天](?![行天常子本语])|哎[呀哟呦喂][^,]{1,5},(?:哈哈,)*$)",
    )
)
# These make an exclamation only alone, or beside other signs of strong feeling.
_MILD_INTERJECTION = re.compile(",(?:[哎唉诶][呀哟呦]+|[啊呀哟呦耶嗷噗唉哎咦哼呸嚯]+|哈哈),")
_TOO = patterns(
    f"太(?<![不别太]太)(?<![^真在的]是太)(?![阳原太空平])[^,]{{1,12}}?[了啦惹咯](?:吧?{_CLAUSE_END}|[^,不没]{{2,5}},$)",
    ",太(?![阳原太空平多])[^,]{1,3},$ 不要太",
)
_TO_THE_EXTREME = patterns(
    f"死(?<![去会就都猝非他她它人,]死)[我人]?[了啦]都?{_CLAUSE_END} 到爆 极[了啦] 透[了啦] 厉害[了啦]",
    f"爆[了啦](?<=[帅美丑萌酷赞弱]爆.) 呆[了啦](?<=[帅美酷萌惊]呆.) 超级?{QUALITY}的?{_CLAUSE_END} ,超级?{QUALITY}",
)
# 好 means "so" before a quality, and "good" or "all right" elsewhere.
_SO = patterns(
    f"好(?<![不很挺最更还就刚正只蛮较恰幸美友爱良好]好)(?![大长小高早晚坏][^,啊呀呢哦]|[多少][^啊呀]){QUALITY} 好想",
    ",好(?![的了吧啊呀啦哒哦嘞滴呢嘛咯哇像久在好三多歹不友我你那就吃看听玩用喝])[^,的了]{2,3}[啊呀哦],",
    f"好(?<=[你我他她]好)(?![的了吧啊呀啦哒哦像久好不我你])[^,的了]{{1,4}}{_CLAUSE_END} ,好多[^,了]{{1,2}},$",
    f",[这那]么{QUALITY}(?:的[^,]{{1,4}})?{_CLAUSE_END}$ ,可{QUALITY}了",
    f"多么 多(?:好|{QUALITY})(?:的[^,]{{1,4}})?[啊呀]",
)
_REALLY = patterns(
    f"真(?<![认天当果]真)(?:是|心|tm|的(?=好))?(?:好|{QUALITY}) 简直",
    "真(?<![认天当果写成了货是]真)(?![的相正实心人是没不爱话理])[^,]{1,2},",
    ",[你他她这那]?们?[可还]?真(?![的相正实心人是没不理话爱])[^,]{1,5},",
)
_INTENSE = re.compile(any_of(_TOO, _TO_THE_EXTREME, _SO, _REALLY))
_PRAISE_WORD = any_of(f"厉害 漂亮 可爱 牛[逼b]? [赞棒帅酷爽美]+ 精[辟彩] 给力 霸气 完美 聪明 机智 [这那]么{QUALITY}")
_PRAISE = re.compile(f",(?:{_PRAISE_WORD}|可[怕恶]|好看){{1,2}}{_CLAUSE_END}(?!但|可是|就是)")
_EVALUATION = re.compile(f"(?:[很超最够么,]|超级|非常|真的|相当){QUALITY}{_CLAUSE_END}|{QUALITY}[^,]?[啊呀阿],$")
_REASONED = re.compile(rf",[^,]{{0,3}}(?:{HEDGE}|如果|主要是|就是)")
_NEGATED = re.compile("[不没](?!要太)")
_MEASURED = re.compile("[不没也]|因为")
# Lengths in characters, commas included.
_BARE_PRAISE = 11
_MOST_BESIDE_A_CUE = 15
_SHORT_SENTENCE = 20
_TONE = re.compile("[啊呀哇啦哦噢哟耶呐阿],")


def exclamation(clauses: list[str], exclaimed: bool) -> str | None:
    """Return the sentence's kind of exclamation, if any."""
    text = f",{','.join(clauses)},"
    if _GREETING.search(text):
        return "exclamation.greeting"
    if _INTERJECTION.search(text):
        return "exclamation.interjection"
    if _shows_strong_feeling(text, exclaimed):
        voiced = _TONE.search(text) or _MILD_INTERJECTION.match(text)
        return "exclamation.interjection" if voiced else "exclamation.plain"
    if _MILD_INTERJECTION.match(text) and all(_MILD_INTERJECTION.match(f",{clause},") for clause in clauses):
        return "exclamation.interjection"
    return None


def _shows_strong_feeling(text: str, exclaimed: bool) -> bool:
    if cue := _INTENSE.search(text):
        if "简直" not in text and _NEGATED.search(text, 0, cue.start()):
            return False  # the intense words give a reason for what was denied
        # In a long or reasoned sentence the intense words are only a detail.
        return len(text.replace("哈哈,", "")) - len(cue[0]) <= _MOST_BESIDE_A_CUE and not _REASONED.match(text)
    if len(text) <= _BARE_PRAISE and _PRAISE.search(text):
        return True
    if not exclaimed and not text.endswith(("啊,", "阿,")):
        return False
    return len(text) <= _SHORT_SENTENCE and not _MEASURED.search(text) and _EVALUATION.search(text) is not None
