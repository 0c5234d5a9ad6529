"""Support questions made from templates, for fitting. The public pairs have few that differ in one word.

Each pair is labelled by how it was made: a reworded frame or a synonym keeps the question, and another
action, thing or qualifier changes it.
"""

import random


def _groups(text):
    """Spellings of one meaning are joined by `/`."""
    return [[word.replace("_", " ") for word in group.split("/")] for group in text.split()]


ENGLISH = {
    "actions": _groups("""
        change/update/modify/edit delete/remove create/make copy/duplicate print share sign verify/confirm
        view/see find/locate merge/combine publish schedule translate encrypt compress sort filter submit
        approve assign transfer rename preview validate monitor configure/set_up repair/fix replace track
    """),
    "things": _groups("""
        report invoice/bill contract photo/picture/image video ticket task calendar template dashboard
        receipt booking/reservation profile certificate token webhook playlist survey/questionnaire coupon
        spreadsheet comment document/doc table index cluster container branch username signature claim
    """),
    "kinds": _groups("""
        draft shared archived recurring default custom expired pending primary secondary corporate student
        printed digital joint temporary permanent scanned refunded overdue guest trial legacy mobile
    """),
    "frames": [
        ["How do I {a} my {t}?", "How can I {a} my {t}?", "how to {a} {t}", "How do you {a} the {t}?",
         "What is the way to {a} my {t}?", "I need to {a} my {t}. How do I do that?",
         "Could you tell me how to {a} the {t}?", "How do I {a} {t}s?", "What are the steps to {a} the {t}?"],
        ["Can I {a} my {t}?", "Is it possible to {a} my {t}?", "Am I able to {a} the {t}?", "can i {a} {t}s"],
        ["Why can't I {a} my {t}?", "Why am I unable to {a} my {t}?", "Why can I not {a} the {t}?"],
        ["How long does it take to {a} my {t}?", "How much time does it take to {a} the {t}?"],
        ["How much does it cost to {a} my {t}?", "What does it cost to {a} the {t}?"],
        ["Who can {a} my {t}?", "Who is able to {a} the {t}?", "Who is allowed to {a} my {t}?"],
        ["Who did {a} my {t}?"],
        ["Who will {a} my {t}?"],
        ["What happens when I {a} my {t}?", "What happens if I {a} the {t}?"],
    ],
    "openings": ["", "", "", "", "Our team started using the new web app last week. ",
                 "I am on the paid plan. "],
    "glue": " ",
}  # fmt: skip

CHINESE = {
    "actions": _groups("""
        修改/更改/变更 删除/删掉/移除 创建/新建 复制/拷贝 打印 分享/共享 签署 验证/校验 查看/查询 合并 发布
        预约 翻译 加密 压缩 排序 筛选 提交 审批/审核 分配 转让 预览 监控 设置/配置 修复 更换/替换
        找回 申请 领取 保存
    """),
    "things": _groups("""
        报表 账单 合同 照片/图片/相片 视频 工单 任务 日历 模板 收据 订单 资料 证书 歌单 问卷 优惠券 表格 评论
        文档 索引 集群 容器 分支 用户名 签名 保单 头像 积分 账号/账户/帐号 课程 简历 红包
    """),
    "kinds": _groups("""
        共享 默认 自定义 过期 企业 学生 纸质 电子 临时 永久 逾期 访客 试用 历史 海外 个人 团购 加急 家庭
    """),
    "frames": [
        ["如何{a}{t}？", "怎么{a}{t}", "{t}怎么{a}？", "请问怎么{a}我的{t}？", "我想{a}{t}，怎么操作？",
         "{t}要如何{a}呢", "怎样才能{a}{t}？", "{a}{t}的方法是什么？", "我的{t}该怎么{a}"],
        ["可以{a}{t}吗？", "能不能{a}{t}？", "{t}可以{a}吗", "我能{a}我的{t}吗？", "你们支持{a}{t}吗？"],
        ["为什么不能{a}{t}？", "为什么我无法{a}{t}？", "{t}为什么{a}不了"],
        ["{a}{t}需要多长时间？", "{a}{t}要多久？", "{a}{t}一般要多久"],
        ["{a}{t}多少钱？", "{a}{t}的费用是多少？", "{a}{t}需要多少钱"],
        ["谁可以{a}{t}？", "谁能{a}我的{t}？", "{t}谁能{a}"],
        ["在哪里{a}{t}？", "{t}在哪里{a}？", "去哪儿可以{a}{t}"],
        ["{a}{t}的规则是什么？", "你们{a}{t}的规则是什么", "{a}{t}有什么规则？"],
    ],
    "openings": ["", "", "", "", "", "我们上周开始用新的网页版，", "我是付费用户，"],
    "glue": "",
}  # fmt: skip


def template_pairs(language, count):
    parts, rng = {"en": ENGLISH, "zh": CHINESE}[language], random.Random(0)
    return [_pair(parts, rng, duplicate=number % 2 == 0) for number in range(count)]


def _pair(parts, rng, duplicate):
    slots = ("actions", "things", "kinds", "frames")
    meaning = {slot: rng.choice(parts[slot]) for slot in slots}
    one = {slot: rng.choice(meaning[slot]) for slot in slots}
    one["kinds"] = rng.choice([one["kinds"], "", ""])
    other = dict(one)
    for slot in ("frames", "actions", "things"):
        if rng.random() < (0.7 if duplicate else 0.25):
            other[slot] = rng.choice(meaning[slot])
    if not duplicate:
        slot = rng.choice(slots)
        other[slot] = rng.choice(rng.choice([group for group in parts[slot] if group != meaning[slot]]))
    opening = rng.choice(parts["openings"])
    a, b = (
        opening
        + made["frames"].format(a=made["actions"], t=(made["kinds"] + parts["glue"] + made["things"]).strip())
        for made in (one, other)
    )
    return {"a": a, "b": b, "duplicate": duplicate}
