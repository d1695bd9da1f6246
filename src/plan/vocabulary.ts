// The words that give a plan its structure, in the languages that plans are written in. Each is a regex source.

const any = (...groups: string[]) => `(?:${groups.join('|')})`;

export const TASK = any(
  'task|iteration',
  'aufgabe|tarea|tarefa|tâche|taak|zadanie|задача',
  '任务|任務|タスク|태스크|작업',
);
export const STEP = any('step', 'schritt|paso|passo|étape|stap|krok|шаг|bước', '步骤|步驟|ステップ|手順|단계');
export const PHASE = any('phase|fase|faza|фаза|этап', '阶段|階段|フェーズ');
export const GOAL = any('goals?|objective', 'ziel|objetivo|objectif|цель', '目标|目標|ゴール|목표');
export const FILES = any(
  'files?|file\\(s\\)',
  'datei(?:en)?|archivos|arquivos|fichiers|файлы',
  '文件|檔案|ファイル|파일',
);
export const RUN = any(
  'ausführen|ejecutar|executar|rodar|exécuter|запуск|запустить',
  '运行|執行|执行|验证|驗證|実行|실행',
);
export const EXPECTED = any('expect(?:ed)?\\b', 'erwart|esperado|attendu|ожида', '预期|預期|期望|期待|예상|기대');
export const WRITING_VERB = any(
  'anlegen|erstellen|ändern|löschen|crear|criar|modificar|créer|modifier|создать|изменить',
  '创建|新建|新增|修改|删除|刪除|作成|変更|修正|削除|생성|수정|삭제',
);
export const CHECKING_VERB = any(
  'prüfen|verificar|vérifier|провер',
  '运行|验证|驗證|确认|確認|构建|编译|実行|検証|확인|실행|검증',
);
export const PASSES = any('bestanden|grün|проход', '通过|通過|成功|通る|パス(?!ワ)|통과|성공');
export const FAILS = any(
  'fehlschl|fehlgeschlagen|schl(?:ägt|agen) fehl|\\bfall(?:a|an|e|en|o)\\b|\\bfalh|échou|échec|пада|упад|упас|провал|thất bại',
  '失败|失敗|报错|不通[过過]|落ちる|通らない|실패',
);
export const NO_FAILURES =
  '(?:\\b0 ?[个個件개]? ?|[无無没沒]有?)(?:失败|失敗|报错|실패)|(?:失败|失敗|실패) ?[:：]? ?(?:0|なし|없)|(?:실패|失敗)(?:하면|하지 않|したら|した場合|しない)|(?:如果|若)失[败敗]';
export const MANUAL = any('manuell|вручную', '手动|手動|目視|수동');
export const DEPENDS = any(
  'depends(?: on)?|dependenc(?:y|ies)|blocked[ -]?by|prerequisites?|requires',
  'abhängig von|depende de|dépend de|зависит от',
  '依赖于?|依賴於?|依存|의존',
);
/** Found in a heading over the work to be done. */
export const WORK = any(
  'umsetzung|implementa[cçz]|implémentation|wdrożeni|реализаци|реалізаці|^план|^plano|schritte|pasos|passos|étapes|kroki|шаги|кроки',
  '实施|实现|實作|実装|改动|修改的?内容|変更内容|步骤|步驟|手順|路线图|开发计划|구현|단계',
);
/** Found in the title of a plan. */
export const PLAN = any('\\bplan[os]?\\b|\\bexecplan\\b|\\broadmap\\b|план', '计划|計画|計劃|계획');
/** The verbs that an order to build something starts with. */
export const BUILDING_VERB = any(
  '(?:add|create|implement|update|write|rewrite|remove|delete|drop|refactor|replace|move|rename|extract|split|fix|wire|modify|edit|change|extend|migrate|convert|build|set ?up|scaffold|configure|install|define|introduce|integrate|document|make|register|expose|enable|bump|upgrade|merge|consolidate|deduplicate|simplify|clean ?up|improve|rework|swap)\\b',
  WRITING_VERB,
);
