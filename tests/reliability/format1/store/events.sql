BEGIN TRANSACTION;
CREATE TABLE counters (name text primary key, value real not null);
INSERT INTO "counters" VALUES('events:trace',2.0);
INSERT INTO "counters" VALUES('events:thumbs_down',1.0);
CREATE TABLE facts (name text primary key, value text not null);
INSERT INTO "facts" VALUES('salt','34a8e4975b3e7a4b785be15d818abe2b');
CREATE TABLE feedback (
    session text not null, message text not null, time real not null, thumbs text not null, comment text,
    primary key (session, message)
);
INSERT INTO "feedback" VALUES('198dfadc3b5720c095532967','8e28051d651ad89b436f8c86',1.79890538327307033541e+09,'down','There is a pause button');
CREATE TABLE traces (
    session text not null, message text not null, time real not null, handoff integer not null,
    trace text not null,
    waiting integer not null,  -- tries left at judging it
    scores text, judged real,
    primary key (session, message)
);
INSERT INTO "traces" VALUES('198dfadc3b5720c095532967','8e28051d651ad89b436f8c86',1.79890538319281792639e+09,0,'{"session":"198dfadc3b5720c095532967","message":"8e28051d651ad89b436f8c86","question":"Can I pause a backup?","answer":"No.","contexts":null,"history":[],"user":null,"handoff":false}',0,NULL,NULL);
INSERT INTO "traces" VALUES('1838b6fca5f709f224a5971c','7ececf6075c619f1342fe82c',1.79890538319281792639e+09,0,'{"session":"1838b6fca5f709f224a5971c","message":"7ececf6075c619f1342fe82c","question":"How much is the Team plan?","answer":"$11.","contexts":null,"history":[],"user":null,"handoff":false}',0,NULL,NULL);
CREATE INDEX traces_by_time on traces (time, session, handoff);
CREATE INDEX traces_waiting on traces (time) where waiting;
CREATE INDEX traces_judged on traces (judged) where judged;
CREATE INDEX feedback_by_time on feedback (time, thumbs);
COMMIT;
PRAGMA user_version = 1;
