import { translator } from "../core/i18n.js";

export const t = translator({
  en: {
    office: "The office",
    noProject: "No project",
    until: "Back at {time}",
    peersLeftOut: "1 more machine is in the List|{count} more machines are in the List",
  },
  "zh-Hans": {
    office: "办公室",
    noProject: "无项目",
    until: "{time} 恢复",
    peersLeftOut: "另有 {count} 台机器，见列表",
  },
  "zh-Hant": {
    office: "辦公室",
    noProject: "無專案",
    until: "{time} 恢復",
    peersLeftOut: "另有 {count} 台機器，見列表",
  },
});
