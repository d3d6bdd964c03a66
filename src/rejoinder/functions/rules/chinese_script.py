"""One spelling for the Chinese rules: simplified characters, half-width signs, lower case and no quotes."""

# Traditional then simplified, with Taiwan's and Hong Kong's variants. Only characters that the rules use are here.
_PAIRS = """
們们 妳你 祢你 牠它 這这 個个 箇个 麼么 麽么 嗎吗 誰谁 幾几 爲为 為为 樣样 兒儿 裡里 裏里 邊边 幹干 乾干 還还 沒没
無无 別别 彆别 難难 豈岂 對对 會会 請请 幫帮 給给 讓让 煩烦 託托 勞劳 駕驾 許许 準准 嚴严 記记 趕赶 緊紧 滾滚 閉闭
來来 說说 説说 講讲 聽听 寫写 讀读 買买 賣卖 發发 髮发 傳传 開开 關关 帶带 試试 問问 換换 錯错 過过 愛爱 歡欢 覺觉
曉晓 謝谢 願愿 樂乐 節节 見见 臨临 順顺 慶庆 聖圣 誕诞 財财 歲岁 萬万 運运 氣气 時时 間间 後后 現现 當当 將将 經经
總总 從从 應应 該该 須须 夠够 較较 極极 簡简 實实 確确 眞真 點点 種种 長长 遠远 貴贵 錢钱 價价 號号 塊块 歷历 曆历
與与 於于 並并 卻却 雖虽 論论 隨随 憑凭 著着 誒诶 欸诶 喲哟 唷哟 嗚呜 噠哒 囉啰 嘍喽 唄呗 吶呐 噯嗳 媽妈 爺爷 親亲
寶宝 貝贝 師师 東东 係系 繫系 聯联 電电 話话 題题 圖图 視视 網网 線线 綫线 車车 飯饭 單单 訂订 貨货 費费 務务 員员
學学 習习 練练 選选 擇择 決决 辦办 處处 進进 離离 斷断 續续 繼继 轉转 變变 認认 識识 憶忆 訴诉 猶犹 糾纠 結结 慮虑
驗验 證证 檢检 測测 詢询 議议 薦荐 紹绍 釋释 劃划 備备 約约 報报 補补 養养 護护 闆板 滿满 蠻蛮 賊贼 帥帅 醜丑
厲厉 讚赞 贊赞 熱热 餓饿 睏困 懶懒 壞坏 慘惨 嚇吓 噁恶 惡恶 興兴 傷伤 憐怜 羨羡 討讨 厭厌 麗丽 靚靓 靜静 輕轻 鬆松
聰聪 夢梦 戀恋 戰战 鬧闹 罵骂 擔担 驚惊 誇夸 騙骗 強强 爭争 戲戏 遊游 飛飞 騎骑 動动 場场 條条 張张 隻只 祇只 衹只
兩两 雙双 層层 週周 鐘钟 鍾钟 頭头 臉脸 體体 腦脑 區区 級级 類类 異异 獨独 終终 僅仅 儘尽 盡尽 連连 則则 況况
計计 據据 啟启 啓启 數数 舊旧 寧宁 腫肿 馬马 醬酱 紅红 剛刚 纔才 嘗尝 嚐尝 喫吃 舉举 擺摆 掛挂 丟丢 搶抢 贏赢 輸输
減减 裝装 擊击 錄录 刪删 貼贴 評评 註注 載载 簽签 籤签 稱称 歸归 屬属 獲获 漲涨 產产 業业 課课 館馆 園园 國国 機机
書书 畫画 詞词 語语 聲声 響响 貓猫 豬猪 雞鸡 魚鱼 鳥鸟 絕绝 懷怀 負负 責责 齊齐 達达 標标 質质 態态 義义 頂顶 虧亏
捨舍 遲迟 漢汉 誤误 擾扰 諒谅 賀贺 禮礼 壽寿 閤合 闔合 溫温 涼凉 凍冻 曬晒 陽阳 風风 雲云 髒脏 亂乱 複复 復复 覆复
際际 適适 藥药 醫医 療疗 鍛锻 煉炼 紀纪 專专 參参 觀观 優优 嘆叹 歎叹 淚泪 瘋疯 暈晕 騷骚 膩腻 軟软 鹹咸 鮮鲜 誠诚
擁拥 慣惯 輩辈 眾众 衆众 婦妇 孫孙 嘩哗 譁哗 碼码 鏈链 導导 蘋苹 內内 彎弯 遺遗 遞递 賠赔 幣币 齡龄 愜惬 悶闷 靈灵
領领 隊队 衝冲 納纳 鬥斗 棄弃 堅坚 劇剧 緣缘 樓楼 餵喂 臺台 羅罗 誘诱 額额 廢废 尷尴 殺杀 敵敌 雜杂 罷罢 倆俩 紙纸
謂谓 颱台 瞭了 臥卧 瑪玛 嘖啧 豐丰 掃扫 賺赚 權权 恥耻 唸念 寬宽 蝦虾 鬱郁 鑑鉴 諮咨 鐵铁 癮瘾 藉借 噹当 淺浅 懟怼
鍊炼 燙烫 脫脱 肅肃 黨党 顧顾 術术 閒闲 閑闲 職职 瞞瞒 奮奋 饒饶 闢辟 鋼钢 偉伟 俠侠 賤贱 窮穷 壯壮 黴霉 鏽锈 賴赖
兇凶 撐撑 汙污 設设 鬨哄
喪丧 儁俊 脩修 沖冲 淨净 齣出 製制 勵励 勁劲 韆千 縣县 蔘参 檯台 衕同 嚮向 曏向 賙周 嚕噜 迴回 獎奖 孃娘 傢家 尋寻
島岛 併并 倖幸 廣广 彔录 綵彩 誌志 懇恳 惱恼 戶户 紮扎 釦扣 摺折 牴抵 擠挤 蒐搜 顯显 麴曲 朮术 殘残 畢毕 湯汤 潰溃
燉炖 燒烧 翫玩 瑣琐 俬私 穩稳 細细 績绩 臟脏 緻致 豔艳 艷艳 藝艺 錶表 褲裤 証证 調调 談谈 賽赛 辭辞 痠酸 鑒鉴 門门
闊阔 險险 麪面 鬚须 飲饮 餅饼 鴨鸭 黃黄
"""
_TRADITIONAL = {ord(pair[0]): pair[1] for pair in _PAIRS.split()}
_FULL_WIDTH = {code + 0xFEE0: chr(code).lower() for code in range(ord("!"), ord("~") + 1)}
_UPPER_CASE = {code: chr(code).lower() for code in range(ord("A"), ord("Z") + 1)}
_SIGNS = str.maketrans("、﹐﹖﹗❓❔❗❕‼⁉⁇｡〜\u3000\xa0\t\r", ",,?!??!!!??。~   \n")
_FOLDED = {**_TRADITIONAL, **_FULL_WIDTH, **_UPPER_CASE, **{code: chr(sign) for code, sign in _SIGNS.items()}}
_QUOTES = '“”"‘’『』「」'  # dropped, since a quoted word is part of its clause
# A list is faster than a dict in `str.translate`, which keeps the characters that lie past its end.
_TABLE = [None if chr(code) in _QUOTES else _FOLDED.get(code, code) for code in range(0x10000)]


def fold(text: str) -> str:
    return text.translate(_TABLE)
