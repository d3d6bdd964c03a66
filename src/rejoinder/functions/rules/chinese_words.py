"""Word classes that the Chinese rules share, each as a piece of a regular expression."""


def any_of(*lists: str) -> str:
    """Return a group that matches any of these space-separated patterns, trying them in order.

    A search is several times faster when each pattern opens with a plain character. So the rules look behind
    after that character, as in `太(?<!不太)`, and keep what must open a clause in a pattern of its own.
    """
    return f"(?:{'|'.join(' '.join(lists).split())})"


def patterns(*lists: str) -> str:
    """Name a part of a list for `any_of`. A group nested in another would hide its opening characters."""
    return " ".join(lists)


PARTICLES = "啊呀啦哦噢喔哟呦呐哈哇嘞咧咯喽啰哒噻撒捏阿吖丫耶诶嗷"
END = f"[{PARTICLES}]{{0,3}}$"

_ADDRESS = patterns(
    """亲爱[的哒] 亲们 亲(?![亲一我你]) 宝贝儿? 宝宝 老[师板婆公铁哥弟兄大] 大[哥姐佬神叔] 小?[哥姐]{1,2} 妹[妹子纸]
    兄弟 朋友 同学 楼主 博主 先生 客服"""
)
ADDRESS = any_of(_ADDRESS)
PERSON = any_of("[我你他她它咱俺]们? 您 人家 大家")
_CONNECTIVE = "那么? 所以说? 但是? 可是 然后 其实 而且 话说 对了 还有 反正 总之 好的 嗯嗯* 额额*"
CONNECTIVE = any_of(_CONNECTIVE)
_TIME = patterns(
    """[今明后][天晚早年儿] 现在 以后 下次 下回 到时候? 有空 有时间 有机会 没事 改天 回头 晚上 早上 周末 平时
    等会儿? 待会儿? 一会儿?"""
)
# What may stand before the verb of an imperative.
OPENER = any_of(_CONNECTIVE, _ADDRESS, _TIME, "你[们俩丫]? 您 大家 各位 [就也都] 还是 可(?![以不否能]) 千万 倒是")
HEDGE = any_of("可能 大概 也许 或许 估计 好像 貌似 似乎 应该 大约 算是 感觉 觉得 但愿 希望 因为")

QUESTION_WORD = any_of(
    f"""什么 啥 谁 哪 怎 咋 干[嘛哈] 为[何毛嘛] 如何 何[时处在] 多少 多久 多长时间 几
    多(?<![好很太许再那么不没]多)[大高长远重厚宽深钱](?=[了呢]?{END}|年纪|岁数|码|号|的{END})"""
)

# Verbs that take a question as their object, which then asks nothing.
KNOWING = any_of(
    """知道 不知 晓得 晓不得 清楚 明白 懂 记得 记不[得清住起] 忘[了记](?!$) 分不[清出] 看不[清出] 看清 搞不[清懂]
    说不[清出上] 听不[清出] 想不[通到起出] 想[起好到着想] 好奇 纳闷 不确定 理解 了解 纠结 犹豫 考虑 研究 思考 怀疑
    在想 看看 看一?下 尝尝 试试 猜猜 问问 问[我他她] 取决于 在于 决定 不在乎 不介意 告诉 教[你我] 学会 意识到 体会
    见识 才知 解释 讨论 关心 在意 证明 要看 得看 就看 [我那]看(?=[你他她]) 查查 查一?下 确认 不敢想 想象 无所谓
    我.?以为"""
)
REGARDLESS = any_of("不管 无论 不论 甭管 管[他它她你] 随便 任凭")

# What one person can tell another to do.
ACTION_CHARACTERS = (
    "去来走跑回进出坐站躺睡起吃喝尝看听说讲写读买卖发传寄送给带拿放找换改试用穿脱洗做干打开关停等让叫问查搜加删抱"
    "亲摸拍玩学练考收交还选点退填按扔丢搬接陪教唱跳画剪留滚闭醒想猜忍哭笑聊约转分嫁娶追爆晒补养戴吹擦扫装修煮炒屯"
    "存借上下过弄搞整减管帮救赔取拉推举翻订签付揍杀夸喊领抢生歇逛挑切冲撤离忘认饶握剃蹲吱游谈耍吐瞅附挂烤炖拖抄抓"
    "揉踢撕割捐"
)
ACTION = any_of(
    f"""[{ACTION_CHARACTERS}] 把 休息 准备 努力 继续 坚持 工作 联系 提供 告诉 推荐 介绍 解释 检查 确认 注意 保持 保重
    照顾 珍惜 享受 锻炼 运动 行动 考虑 原谅 相信 支持 参加 处理 安排 复习 表白 道歉 承认 老实 冷静 淡定 私[信聊] 输入
    登录 刷新 重启 结婚 投票 评论 保护 互粉 奋斗 咨询 申请 消停 设置 修改 艾特 共勉 关注 回复 尝试 放弃 了解 控制
    加强 使劲 顺其自然 理解 体谅 感受 期待一下 计划"""
)

# What one can exclaim about.
_QUALITY_CHARACTERS = (
    "棒赞帅美萌酷牛爽乖甜香丑傻笨蠢贱坏凶惨累困饿冷热忙懒胖瘦贵难快慢早晚大小高低长短远近多少强弱巧气烦痛疼苦辣酸"
    "臭脏乱吵黑白嫩暖虐污骚渣穷闲糟怕爱准靓二逗假深浅厚重粗细黄皮狠萎肥壮亮晕恼浪拽贼猛炫丧挤堵咸腻呆衰"
)
QUALITY = any_of(
    f"""[{_QUALITY_CHARACTERS}] 好[看吃听玩喝笑用] 厉害 漂亮 可[爱怜怕惜恶] 喜欢 羡慕 幸[福运] 开心 高兴 感[动人]
    无[聊语奈耻] 伤[心感] 心[疼酸塞累] 尴尬 恶心 恐怖 讨厌 舒服 温[暖馨柔] 浪漫 聪明 机智 优秀 给力 霸气 神奇
    精[彩辟致] 辛苦 麻烦 郁闷 纠结 激动 期待 怀念 有[爱趣才缘钱] 有意思 有道理 搞笑 便宜 严重 年轻 奇[怪葩] 过分 倒霉
    遗憾 熟悉 紧张 害[怕羞] 委屈 孤[单独] 寂寞 伟大 壮观 震撼 专业 贴心 性感 清新 安逸 悠闲 轻松 完美 勤[快奋劳] 变态
    任性 丰[富盛] 诱人 吓人 满足 到位 魅惑 明显 佩服 简单 崇拜 迷人 调皮 夸张 惬意 心动 难[受过看听吃] 痛苦 残忍
    悲[剧哀催伤] 可[悲笑耻] 愚蠢 猥琐 好奇 英俊 帅气 美[丽好味] 经典 形象 生动 真实 文艺 励志 恩爱 甜蜜 逼真 崩溃
    兴奋 惊[艳喜险] 眼熟 亲切 整齐 干净 安静 热闹"""
)
