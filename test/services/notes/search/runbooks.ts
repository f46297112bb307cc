import type { Note } from '../../../../lib/stores/notes/note.ts';

export const note = (id: string, title: string, body: string, owner = 'oncall'): Note => ({ id, owner, title, body });

const alert = (name: string, body: string) => note(`alerts/${name}`, name, `# ${name}\n\n## Meaning\n\n${body}`);

const SHORT = [
  alert(
    'QueueConsumerStalled',
    'A consumer has stopped reading. Graph `queue_oldest_message_seconds`, then restart it.',
  ),
  alert('QueueNearlyFull', 'The queue holds too many messages. Add a consumer, or raise `queue.max-length`.'),
  alert('APIErrorRateHigh', 'Over two percent of requests fail. Roll back the latest release.'),
  alert('DiskNearlyFull', 'Little space is left on the disk. Delete old logs in /var/log/archive.'),
  alert('CertificateExpiresSoon', 'A certificate has under a week to live. Renew it with the issuing job.'),
  alert('ReplicaNotReady', 'A replica of the database refuses connections. Read its configuration first.'),
  note('process/shift_handover', 'Purpose', 'Tell the next person what is still open, and pass them the phone.'),
  note('process/postmortem', 'Writing it up', 'The owner drafts the timeline within three days.'),
  note('process/before_a_release', 'Before a release', 'Announce it in the channel.'),
  note('process/after_a_release', 'After a release', 'Watch the graphs for an hour.'),
  note('people', 'Contacts', 'Åsa Bergström knows the Zürich site. Its street is the Hauptstraße.'),
  note('ja', '障害対応', 'データベースの接続が切れた場合は再起動してください。'),
  note('zh', '磁盘告警', '磁盘空间不足时请清理日志文件。'),
  note('th', 'คู่มือ', 'เมื่อฐานข้อมูลล่มให้ติดต่อทีมงาน'),
  note('ru', 'Дежурство', 'Позвоните начальнику смены.'),
];

const FILLER = 'Trainees listen quietly while somebody experienced walks through another example together. '.repeat(6);

/** Holds every word of the other notes, many times over and far apart. */
const HANDBOOK = note(
  'handbook',
  'The whole handbook',
  SHORT.slice(0, 10)
    .flatMap(({ body }) => body.replace(/#/g, '').split(/\s+/))
    .map((word) => `${word}. ${FILLER}`)
    .join('\n\n')
    .repeat(3),
);

export const RUNBOOKS = [...SHORT, HANDBOOK];

/** What each search shows, the search, and the note that answers it. */
export const ANSWERED = [
  ['an alert name', 'QueueNearlyFull', 'alerts/QueueNearlyFull'],
  ['an alert name in lower case', 'queuenearlyfull', 'alerts/QueueNearlyFull'],
  ['the words of an alert name', 'api error rate', 'alerts/APIErrorRateHigh'],
  ['an alert name that holds an operator', 'replica not ready', 'alerts/ReplicaNotReady'],
  ['an alert pasted with its labels', 'DiskNearlyFull ledger-7f9c payments frankfurt', 'alerts/DiskNearlyFull'],
  ['a metric', 'queue_oldest_message_seconds', 'alerts/QueueConsumerStalled'],
  ['a dotted name', 'queue.max-length', 'alerts/QueueNearlyFull'],
  ['a path', '/var/log/archive', 'alerts/DiskNearlyFull'],
  ['a file name', 'shift handover', 'process/shift_handover'],
  ['one word written as two', 'post mortem', 'process/postmortem'],
  ['two words written as one', 'rollback', 'alerts/APIErrorRateHigh'],
  ['a lost letter', 'certifcate', 'alerts/CertificateExpiresSoon'],
  ['two swapped letters', 'qeueu consumer stalled', 'alerts/QueueConsumerStalled'],
  ['a typo in an alert name', 'QueueConsumerStaled', 'alerts/QueueConsumerStalled'],
  ['other forms of the words', 'expiring certificates', 'alerts/CertificateExpiresSoon'],
  ['the beginning of a word', 'config', 'alerts/ReplicaNotReady'],
  ['a whole question', 'what do I do when the disk is nearly full?', 'alerts/DiskNearlyFull'],
  ['a stop word in a title', 'after a release', 'process/after_a_release'],
  ['its opposite', 'before a release', 'process/before_a_release'],
  ['a name with its accents', 'Bergström', 'people'],
  ['names without their accents', 'zurich hauptstrasse', 'people'],
  ['Japanese', 'データベース 再起動', 'ja'],
  ['Chinese', '清理日志', 'zh'],
  ['Chinese words in another order', '日志清理', 'zh'],
  ['a Chinese question', '如何清理日志，然后重启？', 'zh'],
  ['one ideograph', '盘', 'zh'],
  ['Thai', 'ฐานข้อมูล', 'th'],
  ['Russian in another case', 'ДЕЖУРСТВО', 'ru'],
  ['words that the long page also holds', 'delete old logs', 'alerts/DiskNearlyFull'],
  ['words that only the long page holds', 'trainees listen quietly', 'handbook'],
];
