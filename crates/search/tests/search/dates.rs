use ingrain_scripted::Database;
use ingrain_search::{Filter, Item, Query};
use jiff::ToSpan;
use jiff::civil::date;
use jiff::tz::{TimeZone, offset};

use crate::fixture::{Process, filter, item};

#[tokio::test]
async fn a_query_finds_the_days_that_it_names() {
    let database = Database::sqlite();
    let process = Process::start(&database, None).await;
    let days = date(2024, 12, 25).series(1.day()).take_while(|&day| day <= date(2026, 6, 17));
    let noon = |day: String| Item { at: format!("{day}T12:00:00Z").parse().unwrap(), ..item(&day, "zzz") };
    process.add(days.map(|day| noon(day.to_string()))).await;

    // Today is Wednesday, 17 June 2026.
    for (queries, first, last) in [
        (&["today", "this morning", "今天"][..], "2026-06-17", "2026-06-17"),
        (&["Yesterday?", "last night", "昨晚聊了什么"], "2026-06-16", "2026-06-16"),
        (
            &["the day before yesterday", "two days ago", "前天", "两天前", "周一", "on Monday"],
            "2026-06-15",
            "2026-06-15",
        ),
        (&["last Friday", "上周五", "上个星期五", "星期五"], "2026-06-12", "2026-06-12"),
        (&["last week", "a week ago", "上周", "上个礼拜"], "2026-06-08", "2026-06-14"),
        (&["上上周", "2 weeks ago", "两个星期前"], "2026-06-01", "2026-06-07"),
        (&["the past 3 days", "最近三天", "过去3天"], "2026-06-14", "2026-06-17"),
        (
            &["last month", "上个月", "May 2026", "2026年5月", "今年五月", "2026-05"],
            "2026-05-01",
            "2026-05-31",
        ),
        (&["last year", "去年", "in 2025", "二〇二五年"], "2025-01-01", "2025-12-31"),
        (
            &[
                "October 23rd, 2025",
                "23 Oct",
                "2025-10-23",
                "２０２５年１０月２３日",
                "十月二十三号",
                "去年10月23日",
            ],
            "2025-10-23",
            "2025-10-23",
        ),
        (&["in March", "3月"], "2025-03-01", "2026-03-31"),
        (
            &["you may march", "31 February 2026", "13月", "99999999 years ago", "下周五", "next Friday"],
            "",
            "",
        ),
        (&["当前天气", "当前日期", "目前天数"], "", ""),
    ] {
        for query in queries {
            let mut found = process.find_with(query, &Filter { limit: 1000, ..filter() }).await;
            found.sort();
            let ends = [found.first(), found.last()].map(|day| day.map_or("", String::as_str));
            assert_eq!(ends, [first, last], "{query}");
        }
    }
}

#[tokio::test]
async fn yesterday_is_the_owners_yesterday() {
    let database = Database::sqlite();
    let process = Process::start(&database, None).await;
    process.add([Item { at: "2026-06-15T20:00:00Z".parse().unwrap(), ..item("a", "zzz") }]).await;
    let shanghai = process.index.clone().in_time_zone(TimeZone::fixed(offset(8)));

    assert_eq!(process.find("昨天").await, [""; 0]);
    assert_eq!(shanghai.search(&Query::words("昨天"), &filter()).await.unwrap().len(), 1);
}
