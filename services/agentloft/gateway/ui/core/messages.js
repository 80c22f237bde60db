import { translator } from "./i18n.js";

export const t = translator({
  en: {
    "api.unreachable": "agentloft is not answering. Check that it is running.",
    "api.failed": "The request failed with status {status}. Try again.",
    "time.seconds": "{n}s",
    "time.minutes": "{n}m",
    "time.hours": "{n}h",
    "time.days": "{n}d",
    "time.ago": "{age} ago",
    "time.now": "just now",
    perHour: "{cost}/h",
  },
  "zh-Hans": {
    "api.unreachable": "agentloft 没有响应，请确认它正在运行。",
    "api.failed": "请求失败（状态码 {status}），请重试。",
    "time.seconds": "{n}秒",
    "time.minutes": "{n}分",
    "time.hours": "{n}小时",
    "time.days": "{n}天",
    "time.ago": "{age}前",
    "time.now": "刚刚",
    perHour: "{cost}/小时",
  },
  "zh-Hant": {
    "api.unreachable": "agentloft 沒有回應，請確認它正在執行。",
    "api.failed": "請求失敗（狀態碼 {status}），請再試一次。",
    "time.seconds": "{n}秒",
    "time.minutes": "{n}分",
    "time.hours": "{n}小時",
    "time.days": "{n}天",
    "time.ago": "{age}前",
    "time.now": "剛剛",
    perHour: "{cost}/小時",
  },
});
