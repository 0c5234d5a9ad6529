"""Finds Chinese names: a surname and a given name, where a cue or the word boundaries say it is a person."""

import re
from collections.abc import Iterator
from itertools import accumulate

from goldlist.logs.redaction.finding import Finding
from goldlist.text import HAN

_PLAIN_SURNAMES = (
    "王李张刘陈杨赵吴徐孙胡朱郭罗郑梁谢宋唐韩冯邓曹彭肖董袁潘蒋蔡杜吕丁沈姚卢姜崔谭廖贾韦邹孟秦邱尹薛闫侯陶贺郝龚邵"
    "覃戴孔魏汪俞蓝邢岳樊聂翟殷詹欧耿倪柯阮岑邬裴鲍霍虞褚祁邝缪芮冉滕佟靳娄庞葛蒲林黄周何苏叶萧傅"
    "張劉陳楊趙吳孫羅鄭謝韓馮鄧蔣呂盧譚賈鄒龔黃蘇葉蕭"
)
_OTHER_SURNAMES = (
    "马高许曾田于余程任钟陆范金石夏付方白熊江段雷龙史黎顾毛万钱严武莫向汤常温康施文牛洪齐易乔伍颜庄鲁申关兰焦左柳甘祝"
    "包宁尚符舒纪梅童凌毕单季涂成苗谷盛曲翁骆路游辛管柴蒙华喻屈饶解牟艾尤阳时穆农司卓古吉简车项连麦窦戚景党宫费卜冷晏"
    "席卫米柏宗瞿桂全应臧闵苟卞姬师仇栾隋商刁沙荣巫寇桑郎甄丛仲敖巩明佘池查麻苑迟安赖馬許鍾陸龍顧萬錢嚴賴莊"
)
_DOUBLE_SURNAMES = "欧阳|司马|上官|诸葛|皇甫|慕容|司徒|令狐|夏侯|尉迟|公孙|歐陽"
_SURNAME = f"(?:{_DOUBLE_SURNAMES}|[{_PLAIN_SURNAMES}{_OTHER_SURNAMES}])"
_GIVEN = frozenset(
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉萍红玲燕彬鹏辉飞鑫波斌宇浩凯健俊帆旭宁龙林欢阳建国志文海春晓小"
    "雪梅兰凤云莉倩婷慧颖琳璐晶丹洁瑶佳欣怡雨子梓涵轩睿泽博昊然思诗嘉一诺依萱琪彤妍悦晨曦皓铭奕辰沐宸航瑞峰锋亮东南成"
    "永德福荣贵生金庆祥兴忠义仁智信民新立光天江山松柏森栋梁毅坤鸿振家宏世学少亚美淑惠珍珠琴芬芝菊莲翠月巧香爱素银娥媛"
    "蓉薇蕾菲茜莹露琦璇瑾瑜婉娇姗珊岚虹梦心馨雅若语紫可安乐康宝泰清源润淼冰雯霖楠桐杨柳枫青秋冬夏星晴朗晖昕昱炜烨煜熙"
    "哲彦承恒远达逸豪翔腾骏驰威武雄彪兵卫利胜锦钰钧锐铮权良俭勤善正元长大启继绍书礼贤君卿伦杭扬捷培坚岩川洲渊滨澜鸣"
    "妮娅婧嫣芸芷茹荷萌蕊艺苗灵舒韵如玮琼瑛珂璟晗曼宜亦之凡力广友有发才进昌盛顺吉喜富根田中汉剑奇希向京帅三四五六二"
    "偉靜麗強軍傑濤剛華紅鵬輝飛凱寧龍陽國曉蘭鳳雲穎潔軒澤詩東榮慶興義學愛夢樂"
)
_NEVER_GIVEN = (
    "的了吗呢吧啊呀是在和与或把被给让要想不没我你他她它们这那哪么个就都也还请说能已帮名号码账帐某跟到从买问"
)
_NAME = re.compile(f"(?=({_SURNAME})([{HAN}]{{1,2}}))")
_INTRODUCTION = re.compile(
    r"(?:[我他她]叫|姓名|名字|名叫|户名|本人"
    r"|(?:收件|收货|寄件|联系|持卡|收款|付款|申请|负责|开户|投保|被保|乘车|入住)人)"
    r"(?:是|叫做?|为|改[成为]|写的?是?)?[: ]*\Z"
)
_MENTION = re.compile(
    r"(?:我是|这是|叫|给|找|替|帮|联系|客户|用户|同事|员工|朋友|经理|客服|老公|老婆|儿子|女儿|爸爸?|妈妈?|父亲|母亲|孩子"
    r"|患者|学生|乘客|师傅|医生|老师|改[成为]|抄送|@)[: ]*\Z"
)
_TITLE = re.compile("先生|女士|小姐|太太|经理|老师|医生|师傅|同学|主任|律师|教授|总监|阿姨")
_TITLED_SURNAME = re.compile(f"(?<=我姓){_SURNAME}|{_SURNAME}(?={_TITLE.pattern})")
_THINGS = {"刘海", "蓝宝石", "黄金", "林海", "叶青", "杨梅", "杨柳", "黄河", "张力", "周岁", "苏宁"}
_PERSON_TAGS = ("nr", "nrfg", "nrt")


def chinese_names(text: str) -> Iterator[tuple[Finding, bool]]:
    """Each name, and whether the text introduces it as one."""
    candidates = list(_NAME.finditer(text))
    if not candidates and "我姓" not in text:
        return
    import rjieba

    edges = {0, *accumulate(map(len, rjieba.cut(text, False)))}
    done = 0
    for match in candidates:
        start, surname = match.start(), match[1]
        before = text[max(start - 12, 0) : start]
        introduced = bool(_INTRODUCTION.search(before))
        if start < done or not (introduced or start in edges):
            continue
        for given in dict.fromkeys((match[2], match[2][0])):
            end = start + len(surname) + len(given)
            if any(character in _NEVER_GIVEN for character in given) or _TITLE.match(text, end - len(given)):
                continue
            cued = bool(_MENTION.search(before) or _TITLE.match(text, end))
            whole = end in edges or (introduced and all(character in _GIVEN for character in given))
            if whole and _is_name(surname, given, introduced, cued):
                yield Finding(start, end, "name"), introduced
                done = end
                break
    for match in _TITLED_SURNAME.finditer(text):
        if match.start() in edges or text.endswith("我姓", 0, match.start()):
            yield Finding(*match.span(), "name"), True


def _is_name(surname: str, given: str, introduced: bool, cued: bool) -> bool:
    import rjieba

    name = surname + given
    usual = sum(character in _GIVEN for character in given)
    plain = len(surname) > 1 or surname in _PLAIN_SURNAMES
    words = rjieba.tag(name, False)
    tagged = [tag in _PERSON_TAGS for _, tag in rjieba.tag(name, True)] == [True]
    if len(words) == 1 and not tagged:  # an ordinary word of the dictionary, such as 方法 or 余额
        return introduced and plain and usual == len(given)
    ordinary = any(len(word) > 1 and tag not in _PERSON_TAGS and word != surname for word, tag in words)
    if introduced:
        return usual > 0 or not ordinary
    if cued:
        return usual == len(given) or (plain and tagged and not ordinary)
    if given[-1] in "子儿" or name in _THINGS:
        return False
    if len(given) == 1:
        return plain and usual == 1 and tagged
    return (usual == 2 and (tagged or (plain and len(words[0][0]) != 2))) or (
        plain and usual == 1 and tagged and not ordinary
    )
