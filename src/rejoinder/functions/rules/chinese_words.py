"""Word classes that the Chinese rules share, each as a piece of a regular expression."""


def any_of(words: str) -> str:
    """Return a group that matches any of these space-separated patterns, trying them in order."""
    return f"(?:{'|'.join(words.split())})"


PARTICLES = "啊呀啦哦噢喔哟呦呐哈哇嘞咧咯喽啰哒噻撒捏阿吖耶诶嗷"
END = f"[{PARTICLES}]{{0,3}}$"
ADDRESS = any_of("亲爱[的哒] 亲们? 宝贝儿? 宝宝 老[师板婆公铁哥弟兄大] 大[哥姐佬神叔] 小?[哥姐]{1,2} 妹[妹子纸] 兄弟 朋友 同学 楼主 博主")
YOU = any_of("你们? 您 大家 各位")
PERSON = any_of("[我你他她它咱俺]们? 您 人家 大家")
CONNECTIVE = any_of("那么? 所以说? 但是? 可是 然后 其实 而且 话说 对了 还有 反正 总之 好的 嗯+ 额+")
TIME = any_of("[今明后][天晚早年儿] 现在 以后 下次 下回 到时候? 有空 有时间 有机会 改天 回头 晚上 早上 周末 等会儿? 待会儿? 一会儿?")
DEGREE = any_of("很 挺 蛮 太 真 超 最 更 好 非常 特别 比较 有点 相当 这么 那么")

QUESTION_WORD = any_of(
    "什么 啥 谁 哪 怎 咋 干[嘛吗么哈] 为[何毛嘛] 如何 何[时处地在人年] 多少 多久 几 "
    f"多[大高长远重贵厚宽深钱](?=[了的呢]?{END}|时间|年纪|岁数|码|号)"
)

# Verbs that take a question as their object, which then asks nothing.
KNOWING = any_of(
    "知道 不知 晓得 清楚 明白 懂 记得 记不[得清住起] 忘[了记] [分看搞说听弄记]不[清出到] 想不[通到起出] 好奇 纳闷 不确定 不理解 理解 "
    "纠结 犹豫 考虑 研究 思考 怀疑 在想 想着 想想 看看 看下 看一下 试试 问问 问[我他她] 取决于 在于 决定 不在乎 不介意 告诉[你他她] "
    "教你 发现 学会 学习 意识到 体会 见识 才[知懂] 解释 讨论 关心 在意"
)
REGARDLESS = any_of("不管 无论 不论 甭管 管[他它她你] 随便 任凭")

# What one person can tell another to do.
ACTION = any_of(
    "[去来走跑回进出坐站躺睡起吃喝尝看听说讲写读买卖发传寄送给带拿放找换改试用穿脱洗做干打开关停等让叫问查搜加删抱亲摸拍玩学练考"
    "收交还选点退填按扔丢搬接陪教唱跳画剪留滚闭醒想猜忍哭笑聊约转分嫁娶追爆晒补养戴吹擦扫装修煮炒屯存借上下过把弄搞整减管帮救赔] "
    "休息 准备 努力 继续 坚持 学习 工作 联系 提供 告诉 推荐 介绍 解释 检查 确认 注意 保持 保重 照顾 珍惜 享受 锻炼 运动 行动 "
    "考虑 原谅 相信 支持 参加 处理 安排 复习 表白 道歉 承认 老实 冷静 淡定 私信 输入 登录 刷新 重启 结婚 睡觉 投票 评论"
)

# Characters of verbs, adjectives and adverbs that are rare in nouns. Words with none of them make no clause.
PREDICATE_CHARACTERS = frozenset(
    "是有在了过着要想会能可得该须敢肯愿都也还就才又再只已正将很挺蛮太真超最更越比被把给让叫对跟像算嗯恩行好"
    "去来走跑回进出到坐站躺睡起吃喝尝看见听说讲写读买卖发传寄送带拿放找换改试用穿脱洗做干打开关停等问查搜加删抱摸拍玩练考"
    "收交选退填扔丢搬接陪教唱跳剪留滚醒猜忍哭笑聊约转嫁娶追晒补养戴装修借弄搞减帮救爱喜恨怕觉知懂记忘信望需求喊骂骗抢赢输"
    "死活变成治养住离靠属值试持谢疼痛累困饿冷热忙懒胖瘦丑帅贵难棒赞萌乖傻酷爽慢快错多够差惨烦羡慕厉害懒嫌欺负同努准随继赶"
    "舒便漂亮般常刚必确感适受伤怀期待祝配缺欠撩怼咬踢撞掉吐醉哄惹怪习惯结解决始终遇认承保证续消失参欢喂长"
)
