"""Plain words for net slang, and for words that only look like a cue, such as the 别 of 特别."""

import re

from rejoinder.functions.rules.chinese_words import any_of


class _Rewriter:
    """Each row holds a character that must be present, which saves the search; a pattern; and its replacement."""

    def __init__(self, *rows: tuple[str, str, str]) -> None:
        self._rules: dict[str, list[tuple[re.Pattern[str], str]]] = {}
        for cue, pattern, plain in rows:
            self._rules.setdefault(cue, []).append((re.compile(pattern), plain))
        self._cues = re.compile(f"[{''.join(self._rules)}]")

    def rewrite(self, text: str) -> str:
        if cues := self._cues.findall(text):
            for cue in dict.fromkeys(cues):
                for pattern, plain in self._rules[cue]:
                    if pattern.search(text):
                        text = pattern.sub(plain, text)
        return text


_SLANG = _Rewriter(
    ("肿", "肿么", "怎么"),
    ("神", "神马", "什么"),
    ("虾", "虾米(?=情况|意思|东东)", "什么"),
    ("甚", "甚么", "什么"),
    ("森", "森么", "什么"),
    ("杂", "(?<![复嘈打])杂(?=[还办了个样不这那么没])", "咋"),
    ("干", "干[吗么]", "干嘛"),
    ("木", "木(?=有|事|办法)|(?<=[还都也我])木(?=[买去到吃看来睡])|(?<=[了有])木(?!\\w)", "没"),
    ("冇", "冇", "没有"),
    ("唔", "唔(?=[系知好要得会想使])", "不"),
    ("造", "(?<=[不你])造(?=[吗么啊呀诶怎为]|\\W|$)", "知道"),
    ("表", "(?<![^\\W你就可请万])表(?=[这酱闹哭走怕理急太再打说想乱生伤羡担紧激])", "不要"),
    ("叭", "(?<!喇)叭", "吧"),
    ("咩", "(?<=[^\\W咩])咩(?!\\w)", "吗"),
    ("握", "握[草艹槽]", "卧槽"),
    ("阔", "阔(?=[以爱怕])", "可"),
    ("敲", "敲(?=好|可爱|级|棒|喜欢)", "超"),
    ("辣", "辣么", "那么"),
    ("嚒", "嚒", "么"),
    ("拉", "(?<=[的好对不没])拉(?!\\w)", "啦"),
    ("炒", "炒鸡(?![蛋肉块丁])", "超级"),
    ("蟹", "蟹蟹", "谢谢"),
    ("3", "(?<!\\d)233+(?![\\d元块号个路])", "哈哈"),
    ("h", "hhh+|(?:ha){2,}h?", "哈哈"),
    ("6", "(?<!\\d)666+(?![\\d元块号个路])", "太棒了"),
)
_IDIOMS_WITH_NOT = any_of(
    """差不多 了不起 不得了 说不定 搞不好 保不[准齐] 怪不得 恨不得 巴不得 忍不住 禁不住 不由得 不愧 不禁(?!止)
    不[但仅光] 不断 不停 不久 不少 不知不觉 不小心 不经意 动不动 时不时 一言不[合和] 迫不及待 不可思议 情不自禁
    不明觉厉 不约而同 不折不扣 不一会 不同的 与众不同 不幸 不锈钢 不倒翁 不要不要的 不行(?<=[得的到]不行) 不已 不止
    不是一般的 不离不弃 不好意思 不要脸 求之不得 舍不得(?=[啊呀]) 想不到(?=[你我他她这])"""
)
# Only the function is read from the result, so a stand-in needs the right word class and not the same meaning.
_LOOK_ALIKES = _Rewriter(
    # Saying 不累不累 twice must not read as 累不累.
    ("不", "(不(?!要不要的)[^不\\W]{0,3})\\1+", "\\1,"),
    ("没", "(没[^没\\W]{1,3})\\1+", "\\1,"),
    ("不", "不[错赖]", "棒"),
    ("不", "好不容易", "好辛苦"),
    ("不", "不过(?<![打说比斗跑争躲逃瞒信敌抵赢干气熬拗过]不过)(?![来去年节了瘾分关夜])", ",但是"),
    ("不", "(?:要不然?|不然)(?=我们|咱)", "一起"),
    ("不", "要不然?(?=[^\\W要]{2,12}吧)", "不如"),
    ("不", "要不然|要不(?![要得起了是])(?=\\w)|不然", "那"),
    ("不", "不好意思(?<![^\\W哈的在真]不好意思)(?![说问去开再要让跟])|对不[起住]", "抱歉"),
    ("不", _IDIOMS_WITH_NOT, "挺"),
    ("没", "没错(?!吧)", "对的"),
    ("没", "没准|[淹埋沉吞]没", "会"),
    ("别", "特别", "非常"),
    ("别", "别[人的处墅扭名致个样有恋]|别(?<=[区分告性级类识差个离道辨鉴派永送惜久]别)", "某"),
    ("么", "么么+哒?", "亲亲"),
    ("么", "[特他]么的?|要么", "就"),
    ("哪", "哪怕", "即使"),
    ("哪", "哪(?<=[天人嗯恩心]哪)(?![里儿个有天去些])|哪(?=吒)", "呐"),
    ("呢", "[嗯恩]呢", "嗯"),
    ("几", "几[乎率十百千万把]|几(?<=[茶好十这那前没近过]几)", "三"),
    ("吧", "吧(?<=[酒网贴]吧)|吧(?=[台主唧])", "店"),
    ("咋", "咋一看", "乍一看"),
    ("咋", "咋(?=俩|们)", "咱"),
    ("麻", "麻麻", "妈妈"),
)


def plain_words(text: str) -> str:
    return _LOOK_ALIKES.rewrite(_SLANG.rewrite(text))
