import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rejoinder.functions.rules.chinese import sentence_functions
from rejoinder.functions.taxonomy import FUNCTIONS, turn_function

EXAMPLES = {
    "statement.positive": "我今天吃了面|快递已经到楼下了|可能是堵车吧|我还是喜欢蓝色的|过几天就搬家|别人都回宿舍了"
    "|他听完赶紧跑了",
    "statement.negative": "我没去过|这双鞋不合脚|不累不累|哈哈，我不会游泳|我就不|我不要",
    "statement.question-word": "吃什么都行|我忘了钥匙放哪了|没什么大事|不知道他来不来|你想去哪就去哪",
    "statement.double-negative": "不得不早起|我不是不想帮你|没有人不喜欢他|这个会非开不可",
    "statement.other": "周五下午|黑色的|两张电影票|楼下的面馆",
    "question.wh": "你在哪上班|这个多少钱|你几点下课|密码忘了怎么办|你多大了|他为什么不接电话",
    "question.yes-no": "你到家了吗|这里能刷卡么|你也住这儿？|你知道他在哪吗",
    "question.a-not-a": "你去不去|这个有没有货|你喜欢不喜欢|是否需要发票",
    "question.alternative": "坐车还是走路|是发顺丰还是圆通|去还是不去|红的，还是蓝的？|是男是女",
    "question.tag": "明天放假，对吧|你是新来的是吧|他不来了，是不是|我们七点见，好吗",
    "question.rhetorical": "难道我会骗你|你不是吃过了吗|我哪有时间|关你什么事|何必呢",
    "question.backchannel": "是吗|真的假的|哈哈不会吧|啊？",
    "question.open": "你呢|我刚下班你呢|新工作怎么样|这件事你怎么看",
    "imperative.request": "帮我带一份吧|请提供订单号|记得带伞|咱们走吧|麻烦查一下物流|早点休息",
    "imperative.dissuade": "别熬夜了|千万不要告诉他|不用担心|少喝点",
    "imperative.command": "快去睡觉|把门关上|闭嘴|你给我站住|赶紧写作业",
    "imperative.forbid": "不许迟到|此处禁止吸烟|你不能进去|不准偷看",
    "exclamation.plain": "太好看了|真漂亮|气死我了|这只猫好可爱",
    "exclamation.interjection": "哇，好大啊|天哪|好冷啊|哈哈哈哈",
    "exclamation.greeting": "生日快乐|谢谢你的礼物|您好|明天见|祝你考试顺利",
}
CASES = [(text, function) for function, texts in EXAMPLES.items() for text in texts.split("|")]


def label(text: str) -> str:
    return turn_function(sentence_functions(text))


def test_every_function_has_examples() -> None:
    assert tuple(EXAMPLES) == FUNCTIONS


@pytest.mark.parametrize(("text", "function"), CASES)
def test_a_sentence_gets_its_function(text: str, function: str) -> None:
    assert sentence_functions(text) == [function]


@pytest.mark.parametrize(("text", "function"), CASES)
def test_spaces_between_characters_change_nothing(text: str, function: str) -> None:
    assert sentence_functions(" ".join(text)) == [function]


@pytest.mark.parametrize(
    ("text", "function"),
    [
        pytest.param("能帮我改一下地址吗？", "imperative.request", id="a favour is a request"),
        pytest.param("别吵了，好吗？", "imperative.dissuade", id="a tag only softens an imperative"),
        pytest.param("请不要插队", "imperative.request", id="please outranks don't"),
        pytest.param("我不知道他住哪", "statement.question-word", id="a question word outranks negation"),
        pytest.param("这家店不错", "statement.positive", id="不错 negates nothing"),
        pytest.param("不过我已经买了", "statement.positive", id="不过 negates nothing"),
        pytest.param("我打不过他", "statement.negative", id="不过 after a verb negates"),
        pytest.param("不喜欢辣的人可以点这个", "statement.positive", id="a negated modifier"),
        pytest.param("你想喝什么，茶还是咖啡？", "question.alternative", id="a choice outranks a question word"),
        pytest.param("你已经辞职了？", "question.yes-no", id="a statement spoken as a question"),
        pytest.param("周末打球不", "question.yes-no", id="final 不"),
        pytest.param("作业写完没", "question.yes-no", id="final 没"),
        pytest.param("你是南方人吧", "question.yes-no", id="guessing 吧"),
        pytest.param("你有零钱没有", "question.a-not-a", id="有…没有"),
        pytest.param("你在哪？我到了。", "question.wh", id="the last question decides"),
        pytest.param("下雨了。我没带伞。", "statement.negative", id="the last sentence decides"),
    ],
)
def test_close_calls(text: str, function: str) -> None:
    assert label(text) == function


LOOK_ALIKES = {
    "statement.positive": "没有，我在公司|我刚才试了一下|他请我吃了顿饭|这是我最不放心的一点|他个子高",
    "statement.negative": "不是不是，我没生气|那家新开的店，味道不行|他家太远了没法去",
    "statement.question-word": "你想请谁就请|好像是哪个同学送的",
    "statement.other": "嗯，杭州|今天的好消息|我和他的故事|安徽芜湖",
    "question.wh": "有什么软件可以剪视频？|哪里有药店",
    "question.yes-no": "你也坐这趟车啊|你记错日子了吧",
    "question.alternative": "是堵车了？还是起晚了？|你爱猫还是狗|你坐车还是走路",
    "question.tag": "我早就到了好吗|所以那个是头像是吗",
    "question.rhetorical": "你不是搬家了？|重启一下不就行了|你就不能等等吗|这跟我有屁关系",
    "imperative.request": "下车记得拿行李|有问题的请举手|可以考虑换一台|明天陪我逛街好吗|要不坐地铁吧|开车注意安全",
    "imperative.forbid": "小王你不能插队",
    "exclamation.plain": "这风景不要太美|你房间好乱|厉害厉害|这么贵",
    "exclamation.interjection": "哇！下雪了|这条路好长啊",
    "exclamation.greeting": "新年好！各位同学。",
}


@pytest.mark.parametrize(
    ("text", "function"), [(text, function) for function, texts in LOOK_ALIKES.items() for text in texts.split("|")]
)
def test_a_cue_is_read_in_its_context(text: str, function: str) -> None:
    assert label(text) == label(" ".join(text)) == function


@pytest.mark.parametrize(
    ("traditional", "simplified"),
    [
        ("這個多少錢", "这个多少钱"),
        ("妳在幹嘛", "你在干嘛"),
        ("爲什麽不回我", "为什么不回我"),
        ("別鬧了", "别闹了"),
        ("我還沒吃飯", "我还没吃饭"),
        ("難道是我記錯了", "难道是我记错了"),
        ("請幫我開門", "请帮我开门"),
        ("謝謝你們", "谢谢你们"),
    ],
)
def test_both_scripts_get_the_same_function(traditional: str, simplified: str) -> None:
    assert label(traditional) == label(simplified) != "statement.positive"


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("我 不 知道 他 在 哪", "statement.question-word"),
        ("我已经到门口了 有空位没 我们三个人", "question.yes-no"),
        ("你吃饭了吗我快饿晕了", "question.yes-no"),
        ("@小明 明天来不来[哈哈]", "question.a-not-a"),
        ("我没抢到票。哈哈哈", "statement.negative"),
        ("我没抢到票！T_T", "statement.negative"),
        ("你也在这是吧233", "question.tag"),
        ("这个App好用吗😀", "question.yes-no"),
        ("我在看《谁是凶手》", "statement.positive"),
        ("肿么办", "question.wh"),
        ("这是神马", "question.wh"),
        ("木有钱", "statement.negative"),
        ("表这样", "imperative.dissuade"),
    ],
)
def test_chat_as_people_type_it(text: str, function: str) -> None:
    assert label(text) == function


def test_each_sentence_gets_a_function_in_order() -> None:
    assert sentence_functions("你好！我想退货。运费谁出?") == [
        "exclamation.greeting",
        "statement.positive",
        "question.wh",
    ]


@pytest.mark.parametrize("text", ["", " ", "？？？", "……", "[微笑]", "😀"])
def test_signs_alone_make_no_sentence(text: str) -> None:
    assert sentence_functions(text) == []


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text() | st.text("不没有是还吗么吧呢啊好你我别快请哪几什怎了的哈，。？！ @[]a3"))
def test_any_text_gets_valid_functions(text: str) -> None:
    assert set(sentence_functions(text)) <= set(FUNCTIONS)
