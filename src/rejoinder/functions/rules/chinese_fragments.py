"""Telling a Chinese noun phrase from a short clause, with no dictionary of nouns."""

import re

from rejoinder.functions.rules.chinese_words import ACTION_CHARACTERS, PARTICLES, any_of

# Copulas, aspect marks, modals, adverbs and words of assent.
_CLAUSE_CHARACTERS = frozenset(
    "是有在了过着要想会能得该须敢肯愿都也还就才又再只已很挺蛮太真更越比被把给让叫对跟像算嗯恩啦呢嘛没不"
)
# Verbs and adjectives. Some are common in nouns too, which a 的 or a noun's ending gives away.
PREDICATE_CHARACTERS = (frozenset(ACTION_CHARACTERS) - frozenset("点上下生分学画亲站干装管")).union(
    "可正将超最行好到见爱喜恨怕觉知懂记信望需求骂骗赢输死活变成治住靠属值持谢疼痛累困饿冷热忙懒胖瘦丑帅贵难棒赞萌乖"
    "傻酷爽"
    "慢快错够差惨烦羡厉害嫌欺负同努准随继赶舒便漂般常刚必确感适受伤怀待配缺欠撩怼咬踢撞掉吐醉哄惹怪习结解决始遇保续"
    "消失参欢"
    "喂当辛因刷敷恶符尽扎拒迷陷涨降跪撑赚催碰辞毕竟似剩值似替向"
)
_PREDICATE_WORD = re.compile(
    any_of(
        "上[班课学网线] 下[班课雨雪线] 生[气病] 分手 点赞 一样 一直 一定 其实 果然 居然 依然 当然 明明 绝对 简直 原来",
        "幸福 无聊 无语 尴尬 郁闷 紧张 满意 后悔 休息 工作中 表示 表白 承认 理解 反正 总之 本来 低调 流行 相当 等于",
    )
)
# Nouns whose characters would read as a verb or an adverb.
_NOUN = re.compile(
    any_of(
        "爱[情人心豆] 日常 好[处友人物事] 生活 故事 记忆 回忆 问题 感[觉情] 现在 太[阳原太空] 同[学事桌款] 朋友",
        "成[都绩长]",
        "[机社晚聚约唱动]会 [梦理思]想 [功技性才智]能 世界 地方 考试 游戏 活动 运动 广告 小说 传说 照骗 作[品业] 主意",
        "[微短]信 消息 [收快]费 快递 [首成京]都 [人天]才 [青冰]岛 [一两三]只 对象 比赛 [头图影]像 校区 心得",
        "[美零]食 [烧]烤",
        "教[室师授程练育] 开[心水]果 吃货 玩具 用[品户] 冷[笑饮面] 热[水门点] 笑[话容] 睡[衣裙] 跑[车鞋] 真[相理爱]",
        "未来",
    )
)
_NOUN_ENDINGS = frozenset(
    "者家术款品机店馆园场院校市省区哥姐弟妹神师员狗猫版色式型节岁块元派党族控系队帝君王侠曲剧城县路街楼口类感片图照歌"
    "男女娘君叔婆粉币器鞋裙裤帽包饼汤糕茶酒鱼虾鸡鸭肉面记季篇集级号奖"
)
_FINAL_ADJECTIVES = frozenset("美肥大小高低长短远近多少强弱巧苦甜臭脏乱深浅厚重晚早")
_PRONOUN = re.compile("(?<!其)[我你他她咱俺](?!们?(?:自己)?[的和与家妈爸姐哥弟妹嫂老男女儿]|们?$)")
_CLAUSE_BEFORE_DE = re.compile(
    "[是了也都就还很挺蛮太地只]|有点|[我你他她][^们自和与]|^(?:喜欢|爱|看|期待|羡慕|心疼|支持|"
    "同意|为|等|想|要|求|希望)|[真好对]$"
)
_LONGEST_PHRASE = 12
_LONGEST_HEAD = 6


def is_fragment(clause: str) -> bool:
    """Is this a phrase with no predicate?"""
    modifier, _, head = clause.rstrip(PARTICLES + "吧").rpartition("的")
    if modifier and head:
        if head in _FINAL_ADJECTIVES:
            return False  # 的 is written for 得
        return len(head) <= _LONGEST_HEAD and not _CLAUSE_BEFORE_DE.search(modifier) and _is_noun_phrase(head)
    return len(clause) <= _LONGEST_PHRASE and _is_noun_phrase(modifier or head)


def _is_noun_phrase(words: str) -> bool:
    words = _NOUN.sub("者", words)
    if not words or not _CLAUSE_CHARACTERS.isdisjoint(words) or _PRONOUN.search(words) or _PREDICATE_WORD.search(words):
        return False
    if words[-1] in _NOUN_ENDINGS:
        return words[0] not in PREDICATE_CHARACTERS or (words[0] in "好热冷" and len(words) < 4)
    return PREDICATE_CHARACTERS.isdisjoint(words) and (
        len(words) < 2 or words[-1] not in _FINAL_ADJECTIVES or words[-2] in "十百千万"
    )
